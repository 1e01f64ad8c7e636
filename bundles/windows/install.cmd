@echo off
rem Installs Sparse Denoise for this user's GIMP 3. With /remove it only takes the installed files away.
rem A folder's name may hold any character, so each is used in quotes and none goes through "call".
setlocal DisableDelayedExpansion
set "here=%~dp0"
set "mode=%~1"
set "operations=%LOCALAPPDATA%\gegl-0.4\plug-ins"
set "versions="
if not exist "%APPDATA%\GIMP" goto check_bundle
pushd "%APPDATA%\GIMP"
for /d %%p in (3.*) do call set "versions=%%versions%% %%p"
popd

:check_bundle
if "%mode%"=="/remove" goto check_gimp_is_closed
set "problem=Extract the whole zip first, then start install.cmd from the new folder."
if not exist "%here%plug-ins\sparse-denoise\files.txt" goto fail
if not exist "%here%operations\sparse-denoise\files.txt" goto fail
rem Making a profile for GIMP would keep it from taking over the settings of its earlier version.
set "problem=No GIMP 3 was found. Start GIMP once, close it, then try again."
if not defined versions goto fail

:check_gimp_is_closed
set "problem=Close GIMP, then try again."
if exist "%operations%\sparse-denoise-gegl.dll" del "%operations%\sparse-denoise-gegl.dll"
if exist "%operations%\sparse-denoise-gegl.dll" goto fail

set "problem="
set "part=operations"
set "place=%operations%"
call :renew
set "part=plug-ins"
for %%p in (%versions%) do (
    set "place=%APPDATA%\GIMP\%%p\plug-ins"
    call :renew
)
if defined problem goto fail

if "%mode%"=="/remove" echo Sparse Denoise is removed. Your presets and models are untouched.
if not "%mode%"=="/remove" echo Done. Start GIMP, then choose Filters, Enhance, Sparse Denoise.
pause
exit /b 0

:fail
echo %problem%
pause
exit /b 1

:renew
if exist "%place%\sparse-denoise\files.txt" call :remove
if "%mode%"=="/remove" exit /b
echo Installing into "%place%"
pushd "%here%%part%"
for /f %%d in (sparse-denoise\folders.txt) do if not exist "%place%\%%d" mkdir "%place%\%%d"
for /f %%f in (sparse-denoise\files.txt) do (
    copy /b /y "%%f" "%place%\%%f" >nul || set "problem=Some files could not be copied."
)
popd
exit /b

rem The lists are those of the version that is installed. A folder that is not empty stays.
:remove
pushd "%place%" || exit /b
set "folders="
for /f %%d in (sparse-denoise\folders.txt) do call set "folders=%%folders%% %%d"
for /f %%f in (sparse-denoise\files.txt) do if exist "%%f" if not "%%~nxf"=="files.txt" del "%%f"
del sparse-denoise\files.txt
for %%f in (%folders%) do rmdir "%%f" 2>nul
popd
exit /b

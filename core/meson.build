fftw = dependency('fftw3f', static: bundle)
core_libraries = [
  dependency('gio-2.0', version: '>= 2.74'),
  dependency('openblas', static: bundle),
  dependency('lapacke', static: bundle),
  fftw,
  cc.find_library('fftw3f_threads', static: bundle,
                  dirs: bundle ? fftw.get_variable('libdir') : []),
  cc.find_library('m', required: false),
]
core_include = include_directories('.')

# Each folder adds its files. Those in kernel_sources are compiled once for each instruction set.
core_sources = []
kernel_sources = []
foreach folder : ['base', 'tiles', 'noise', 'network', 'meter', 'defects', 'transform',
                  'patches', 'dictionary', 'repeats', 'store', 'pipeline']
  subdir(folder)
endforeach

instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-march=x86-64-v3'],
    'avx512': ['-march=x86-64-v4', '-mprefer-vector-width=512'],
  }
endif

# -O3 whatever a packager chose: the kernels count on their loops being unrolled and vectorised.
# With a sanitizer's checks in those loops, it would take minutes to compile.
kernel_level = get_option('b_sanitize') == 'none' ? '-O3' : '-O1'

kernels = []
foreach name, flags : instruction_sets
  kernels += static_library(
    'kernels-' + name, kernel_sources,
    c_args: flags + ['-DSD_ISA=' + name, kernel_level, '-ffp-contract=fast', '-fno-math-errno',
                     '-fno-trapping-math'],
    include_directories: core_include,
    dependencies: core_libraries,
    gnu_symbol_visibility: 'hidden',
  )
endforeach

core = declare_dependency(
  link_with: static_library(
    'sparse', core_sources,
    link_whole: kernels,
    include_directories: core_include,
    dependencies: core_libraries,
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: core_include,
  dependencies: core_libraries,
)

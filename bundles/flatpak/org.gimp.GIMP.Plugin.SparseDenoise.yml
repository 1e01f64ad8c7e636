# The plug-in of the Linux bundle as an extension of GIMP's Flatpak. Run `./run bundle linux` first.
# GIMP takes no GEGL operation from an extension, so the layer effect needs the bundle's installer.
id: org.gimp.GIMP.Plugin.SparseDenoise
branch: '3'
runtime: org.gimp.GIMP
runtime-version: stable
sdk: org.gnome.Sdk//50
build-extension: true
separate-locales: false
appstream-compose: false
build-options:
  prefix: /app/extensions/SparseDenoise
  no-debuginfo: true
modules:
  - name: sparse-denoise
    only-arches: [x86_64]
    buildsystem: simple
    build-commands:
      - mkdir -p "$FLATPAK_DEST/share/licenses/$FLATPAK_ID"
      - cp LICENSE licences/* "$FLATPAK_DEST/share/licenses/$FLATPAK_ID"
      - cp -R metainfo "$FLATPAK_DEST/share"
      - cp -R plug-ins "$FLATPAK_DEST"
    sources:
      - type: archive
        path: ../../out/sparse-denoise-linux-x86_64.tar.xz

appId: app.colophon.desktop
productName: Colophon
artifactName: ${productName}-${version}-${os}-${arch}.${ext}

directories:
  buildResources: build-resources
  output: release

extraMetadata:
  desktopName: app.colophon.Colophon.desktop

# The packages under "dependencies" are added to these, with the native code of the target alone.
files:
  - LICENSE
  - dist/{node,preload,renderer,workers}/**
  - examples/**
  - '!dist/node/cli/**'
  - '!**/node_modules/sql.js/dist/{sql-asm*,worker.*,*-debug.*,*-browser*,*-inline*,*.zip}'
  - '!**/node_modules/parquet-wasm/{bundler,esm}/**'
  - '!**/node_modules/@duckdb/node-bindings-!(${platform}-${arch})/**'
  - '!**/node_modules/fs-native-extensions/prebuilds/{!(${platform}-${arch})/**,*/*.bare}'

asar: true
# Native code cannot see into the archive: the add-ons, DuckDB's library, and the examples that DuckDB reads.
# Worker threads run from real files too, with the packages that they load.
asarUnpack:
  - '**/node_modules/{@duckdb/node-bindings-*,fs-native-extensions,parquet-wasm,sql.js}/**'
  - dist/workers/**
  - examples/**

# Both add-ons use Node-API, so they load in Electron as they are.
npmRebuild: false
afterPack: scripts/check-package.js

electronFuses:
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  grantFileProtocolExtraPrivileges: false
  # There are no cookies, and macOS would ask for the keychain.
  enableCookieEncryption: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  loadBrowserProcessSpecificV8Snapshot: false
  resetAdHocDarwinSignature: true

publish: null

# Each system lists Colophon under "Open with" for data files, and keeps its default program.
linux:
  target: [deb, AppImage]
  # The deb puts this name on the PATH, where "colophon" is the command line.
  executableName: colophon-desktop
  category: Office
  maintainer: The Colophon authors
  syncDesktopName: true
  mimeTypes:
    - text/csv
    - text/tab-separated-values
    - application/json
    - application/x-ndjson
    - application/vnd.apache.parquet
    - application/vnd.openxmlformats-officedocument.spreadsheetml.sheet

mac:
  target:
    - target: dmg
      arch: [arm64, x64]
  category: public.app-category.productivity
  fileAssociations:
    - ext: [csv, tsv, json, jsonl, ndjson, parquet, xlsx]
      name: Data file
      role: Viewer
      rank: Alternate

win:
  target: nsis

nsis:
  include: build-resources/installer.nsh
  oneClick: false

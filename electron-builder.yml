appId: app.colophon.desktop
productName: Colophon

directories:
  output: release

# The packages under "dependencies" are added to these.
files:
  - bin/**
  - dist/{node,preload,renderer}/**
  - examples/**
  - '!**/node_modules/sql.js/dist/{sql-asm*,worker.*,*-debug.*,*-browser*,*-inline*,*.zip}'
  - '!**/node_modules/parquet-wasm/bundler/**'

# DuckDB, the native bindings and the worker threads all need real files, which leaves little to put in an archive.
asar: false

# Both bindings use Node-API, so they load in Electron as they are.
npmRebuild: false

electronFuses:
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  grantFileProtocolExtraPrivileges: false
  enableCookieEncryption: false
  enableEmbeddedAsarIntegrityValidation: false
  onlyLoadAppFromAsar: false
  loadBrowserProcessSpecificV8Snapshot: false
  resetAdHocDarwinSignature: true

publish: null

linux:
  category: Office
  target: dir

mac:
  category: public.app-category.productivity
  target: dmg

win:
  target: nsis

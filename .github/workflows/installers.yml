name: Installers

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  build:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        # A runner for each processor too, so that every DuckDB binding that ships has been run.
        include:
          - name: linux-x64
            runner: ubuntu-latest
            targets: --linux deb AppImage --x64
            app: /opt/Colophon/colophon-desktop
            display: xvfb-run --auto-servernum --server-args='-screen 0 1920x1080x24'
          - name: mac-arm64
            runner: macos-latest
            targets: --mac dmg --arm64
            app: release/mac-arm64/Colophon.app/Contents/MacOS/Colophon
          - name: mac-x64
            runner: macos-15-intel
            targets: --mac dmg --x64
            app: release/mac/Colophon.app/Contents/MacOS/Colophon
          - name: win-x64
            runner: windows-latest
            targets: --win nsis --x64
            app: release/win-unpacked/Colophon.exe
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          # The electron package needs 22.12 or later.
          node-version: 22
          cache: npm
      - name: Install and build
        run: npm ci --no-audit --no-fund
      - name: Download Electron
        run: node scripts/download-electron.js
      - name: Test in Electron
        run: ${{ matrix.display }} npm run test:e2e -- --project electron
      - name: Build the installers, signed where there is a certificate
        env:
          CSC_LINK: ${{ runner.os == 'macOS' && secrets.MAC_CERTIFICATE || '' }}
          CSC_KEY_PASSWORD: ${{ runner.os == 'macOS' && secrets.MAC_CERTIFICATE_PASSWORD || '' }}
          APPLE_ID: ${{ runner.os == 'macOS' && secrets.APPLE_ID || '' }}
          APPLE_APP_SPECIFIC_PASSWORD: ${{ runner.os == 'macOS' && secrets.APPLE_APP_SPECIFIC_PASSWORD || '' }}
          APPLE_TEAM_ID: ${{ runner.os == 'macOS' && secrets.APPLE_TEAM_ID || '' }}
          WIN_CSC_LINK: ${{ runner.os == 'Windows' && secrets.WINDOWS_CERTIFICATE || '' }}
          WIN_CSC_KEY_PASSWORD: ${{ runner.os == 'Windows' && secrets.WINDOWS_CERTIFICATE_PASSWORD || '' }}
        run: |
          options=("-c.extraMetadata.homepage=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY")
          if [[ -n "$CSC_LINK$WIN_CSC_LINK" && "$GITHUB_EVENT_NAME" != pull_request ]]; then
            options+=(-c.forceCodeSigning=true)
          else
            # electron-builder takes an empty variable for the path of a certificate.
            unset CSC_LINK CSC_KEY_PASSWORD WIN_CSC_LINK WIN_CSC_KEY_PASSWORD
          fi
          npx electron-builder ${{ matrix.targets }} --publish never "${options[@]}"
      - name: Install the package, and the tools that work its native dialogs
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes ./release/Colophon-*.deb openbox xclip xdotool
      - name: Test the packaged app
        env:
          COLOPHON_APP: ${{ matrix.app }}
        run: ${{ matrix.display }} npx playwright test --project packaged
      - name: Keep the screenshots of failures
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: test-results-${{ matrix.name }}
          path: test-results
      - uses: actions/upload-artifact@v4
        with:
          name: colophon-${{ matrix.name }}
          path: release/Colophon-*
          if-no-files-found: error
      - name: Pack the command line, which is the same for every system
        if: runner.os == 'Linux'
        run: npm pack
      - uses: actions/upload-artifact@v4
        if: runner.os == 'Linux'
        with:
          name: colophon-command-line
          path: colophon-*.tgz
          if-no-files-found: error

# Signing comes from the environment when it is there: CSC_LINK, CSC_KEY_PASSWORD, WIN_CSC_LINK, APPLE_ID and their kin.
appId: app.coppice
productName: Coppice
artifactName: coppice-${version}-${os}-${arch}.${ext}
directories:
  output: release
  buildResources: assets
publish: null
# The native modules come prebuilt, on an interface that is the same in Node and Electron.
npmRebuild: false
electronLanguages: [en-US, en]

files:
  - dist/**
  - "!dist/.*"
  - "!dist/*.code"
  - "!node_modules/node-addon-api/**"
  - "!node_modules/@photostructure/sqlite/{src,scripts}/**"
  - "!node_modules/**/*.{map,md,pdb,d.ts,d.cts,d.mts}"
  - "!node_modules/@photostructure/sqlite/prebuilds/!(${platform}-${arch})/**"
  - "!node_modules/**/*.musl.node"
  - "!node_modules/@lydell/node-pty-!(${platform}-${arch})/**"
  - "!node_modules/@vscode/ripgrep-!(${platform}-${arch})/**"
asarUnpack:
  - node_modules/@lydell/**
  - node_modules/@photostructure/sqlite/prebuilds/**
  - node_modules/@vscode/ripgrep-*/**
extraResources:
  - from: LICENSE
    to: licenses/coppice.txt
  - from: dist/THIRD-PARTY-LICENSES.txt
    to: licenses/engine.txt
  - from: dist/renderer/THIRD-PARTY-LICENSES.txt
    to: licenses/window.txt

electronFuses:
  # The installed `coppice run` and `coppice acp` start this way, which needs neither Node nor a display.
  runAsNode: true
  enableCookieEncryption: true
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  loadBrowserProcessSpecificV8Snapshot: false
  grantFileProtocolExtraPrivileges: false
  resetAdHocDarwinSignature: true

linux:
  target: [AppImage, deb, tar.gz]
  executableName: coppice
  icon: assets/icon.png
  category: Development
  maintainer: The Coppice project
  desktop:
    entry:
      GenericName: Agent supervisor
      Keywords: agents;code;AI;
      StartupWMClass: coppice
  extraResources:
    - from: packaging/coppice
      to: bin/coppice
deb:
  packageCategory: devel
  afterInstall: packaging/postinst
  afterRemove: packaging/postrm
  depends:
    - libgtk-3-0 | libgtk-3-0t64
    - libasound2t64 | libasound2
    - libnss3
    - libgbm1
    - libnotify4
    - libsecret-1-0
    - bubblewrap
  recommends: [git, xdg-utils]

mac:
  target:
    - { target: dmg, arch: [x64, arm64] }
    - { target: zip, arch: [x64, arm64] }
  icon: assets/icon.png
  category: public.app-category.developer-tools
  hardenedRuntime: true
  minimumSystemVersion: "13.0"
  extraResources:
    - from: packaging/coppice
      to: bin/coppice

win:
  target: nsis
  icon: assets/icon.png
  extraResources:
    - from: packaging/coppice.cmd
      to: bin/coppice.cmd
    - from: packaging/set-path.ps1
      to: set-path.ps1
nsis:
  include: packaging/installer.nsh
  deleteAppDataOnUninstall: false

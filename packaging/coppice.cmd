@echo off
rem The installed command: the app's own executable, acting as Node.
setlocal
rem The runtime deletes this variable as it starts.
if defined NODE_EXTRA_CA_CERTS set "COPPICE_EXTRA_CA_CERTS=%NODE_EXTRA_CA_CERTS%"
set ELECTRON_RUN_AS_NODE=1
"%~dp0..\..\Coppice.exe" "%~dp0..\app.asar\dist\cli.js" %*
exit /b %errorlevel%

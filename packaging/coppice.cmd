@echo off
rem The installed command: the app's own executable, acting as Node.
setlocal
set ELECTRON_RUN_AS_NODE=1
"%~dp0..\..\Coppice.exe" "%~dp0..\app.asar\dist\cli.js" %*
exit /b %errorlevel%

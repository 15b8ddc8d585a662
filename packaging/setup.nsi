; The Windows installer. It installs for one user, and so needs no administrator. installers.py gives the definitions.
!if /FileExists "${NSISDIR}\Stubs\lzma_solid-amd64-unicode"
  Target amd64-unicode ; which a 64-bit Wine can run. NSIS for Windows comes without it
!else
  Unicode true
!endif
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma
SetCompressorDictSize 32

!include LogicLib.nsh
!include MUI2.nsh

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\bvdesk"
!define DOCUMENT_KEY "Software\Classes\bvdesk.Document"

Name "bvdesk"
OutFile "${OUT}"
BrandingText "bvdesk ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\bvdesk"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEPAGE_TEXT "This installs bvdesk ${VERSION}, a laboratory for the bias/variance dilemma, for you alone.$\r$\n$\r$\nAn older version is replaced. Your files and taught digits stay."
!define MUI_FINISHPAGE_RUN "$INSTDIR\bvdesk.exe"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "bvdesk will be removed. Your files and taught digits stay."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A program that is running cannot be opened for writing.
!macro AwaitClosing PROGRAM
  ${DoWhile} ${FileExists} "$INSTDIR\${PROGRAM}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${ExitDo}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "bvdesk is running. Close it, and then choose Retry." /SD IDCANCEL IDCANCEL`
      Abort "bvdesk is running, and was left as it is."
    ${EndIf}
  ${Loop}
!macroend

; Only what an installer put there. The user may have saved files beside it.
!macro RemoveApp
  !insertmacro AwaitClosing bvdesk.exe
  !insertmacro AwaitClosing bvdesk.com
  ${If} ${FileExists} "$INSTDIR\bvdesk.pkg"
    RMDir /r "$INSTDIR\_internal"
    RMDir /r "$INSTDIR\licences"
    Delete "$INSTDIR\bvdesk.exe"
    Delete "$INSTDIR\bvdesk.com"
    Delete "$INSTDIR\bvdesk.pkg"
  ${EndIf}
!macroend

!macro RefreshFileTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  !insertmacro RemoveApp
  SetOutPath "$INSTDIR"
  File /r "${APP}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"

  SetOutPath "$DOCUMENTS" ; where the shortcut starts
  CreateShortcut "$SMPROGRAMS\bvdesk.lnk" "$INSTDIR\bvdesk.exe"

  WriteRegStr HKCU "Software\Classes\.bvd" "" "bvdesk.Document"
  WriteRegStr HKCU "${DOCUMENT_KEY}" "" "bvdesk document"
  WriteRegStr HKCU "${DOCUMENT_KEY}\DefaultIcon" "" '"$INSTDIR\bvdesk.exe",0'
  WriteRegStr HKCU "${DOCUMENT_KEY}\shell\open\command" "" '"$INSTDIR\bvdesk.exe" open "%1"'
  !insertmacro RefreshFileTypes

  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "bvdesk"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\bvdesk.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" Publisher "The bvdesk authors"
  WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro RemoveApp
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR" ; if it is empty
  Delete "$SMPROGRAMS\bvdesk.lnk"

  ReadRegStr $0 HKCU "Software\Classes\.bvd" ""
  ${If} $0 == "bvdesk.Document"
    DeleteRegKey HKCU "Software\Classes\.bvd"
  ${EndIf}
  DeleteRegKey HKCU "${DOCUMENT_KEY}"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  !insertmacro RefreshFileTypes
SectionEnd

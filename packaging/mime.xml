<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-bvdesk-result">
    <comment>bvdesk result</comment>
    <sub-class-of type="application/zip"/>
    <icon name="bvdesk"/>
    <glob pattern="*.bvd"/>
  </mime-type>
</mime-info>

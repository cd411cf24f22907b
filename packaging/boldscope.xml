<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-nifti">
    <comment>NIfTI image</comment>
    <glob pattern="*.nii"/>
  </mime-type>
  <mime-type type="application/x-nifti-gz">
    <comment>Compressed NIfTI image</comment>
    <sub-class-of type="application/gzip"/>
    <glob pattern="*.nii.gz"/>
  </mime-type>
</mime-info>

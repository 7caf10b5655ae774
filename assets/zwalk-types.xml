<?xml version="1.0" encoding="UTF-8"?>
<!-- The kinds of file in zwalk.desktop that a desktop may not know. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <!-- Linkers and JavaScript tools write .map files too, so a level is known by its text. -->
  <mime-type type="model/x-quake-map">
    <comment>Quake map source</comment>
    <sub-class-of type="text/plain"/>
    <magic priority="70">
      <match type="string" offset="0:4096" value='"worldspawn"'/>
    </magic>
  </mime-type>
  <mime-type type="model/x-fbx">
    <comment>FBX scene</comment>
    <glob pattern="*.fbx"/>
  </mime-type>
  <mime-type type="model/x-ply">
    <comment>PLY mesh or scan</comment>
    <glob pattern="*.ply"/>
  </mime-type>
  <mime-type type="model/e57">
    <comment>E57 scan</comment>
    <glob pattern="*.e57"/>
  </mime-type>
  <mime-type type="application/vnd.las">
    <comment>LAS scan</comment>
    <glob pattern="*.las"/>
  </mime-type>
  <mime-type type="application/vnd.laszip">
    <comment>LAZ scan</comment>
    <glob pattern="*.laz"/>
  </mime-type>
  <mime-type type="model/x-point-cloud">
    <comment>Point cloud</comment>
    <glob pattern="*.pcd"/>
    <glob pattern="*.pts"/>
    <glob pattern="*.ptx"/>
    <glob pattern="*.xyz"/>
    <magic>
      <match type="string" offset="0" value="# .PCD"/>
    </magic>
  </mime-type>
  <mime-type type="model/x-gaussian-splats">
    <comment>Gaussian splats</comment>
    <glob pattern="*.sog"/>
    <glob pattern="*.splat"/>
    <glob pattern="*.spz"/>
  </mime-type>
</mime-info>

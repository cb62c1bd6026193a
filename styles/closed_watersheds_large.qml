<qgis version="3.40" styleCategories="Symbology|Labeling|Rendering" labelsEnabled="0" hasScaleBasedVisibilityFlag="1" minScale="12000" maxScale="0" simplifyDrawingHints="1" simplifyDrawingTol="1" simplifyLocal="1" simplifyMaxScale="1" simplifyAlgorithm="0">
  <renderer-v2 type="RuleRenderer">
    <rules key="root">
      <rule key="0" symbol="0" label="Closed by its size and depth" filter="parent IS NULL AND test = 'size'"/>
      <rule key="1" symbol="1" label="Closed in the 2-year storm" filter="parent IS NULL AND test = 'storm'"/>
      <rule key="2" symbol="2" label="Nested in another (slower)" filter="parent IS NOT NULL" checkstate="0"/>
    </rules>
    <symbols>
      <symbol name="0" type="fill">
        <layer class="SimpleFill"><Option type="Map"><Option name="color" value="138,99,179,28" type="QString"/><Option name="style" value="solid" type="QString"/><Option name="outline_color" value="90,45,138,255" type="QString"/><Option name="outline_width" value="0.5" type="QString"/><Option name="outline_style" value="solid" type="QString"/><Option name="joinstyle" value="round" type="QString"/></Option></layer>
      </symbol>
      <symbol name="1" type="fill">
        <layer class="SimpleFill"><Option type="Map"><Option name="color" value="138,99,179,14" type="QString"/><Option name="style" value="solid" type="QString"/><Option name="outline_color" value="90,45,138,255" type="QString"/><Option name="outline_width" value="0.5" type="QString"/><Option name="outline_style" value="dash" type="QString"/><Option name="joinstyle" value="round" type="QString"/></Option></layer>
      </symbol>
      <symbol name="2" type="fill">
        <layer class="SimpleFill"><Option type="Map"><Option name="color" value="138,99,179,0" type="QString"/><Option name="style" value="no" type="QString"/><Option name="outline_color" value="90,45,138,255" type="QString"/><Option name="outline_width" value="0.15" type="QString"/><Option name="outline_style" value="solid" type="QString"/><Option name="joinstyle" value="round" type="QString"/></Option></layer>
      </symbol>
    </symbols>
  </renderer-v2>
</qgis>

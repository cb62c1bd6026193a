<qgis version="3.40" styleCategories="Symbology|Labeling" labelsEnabled="0">
  <renderer-v2 type="singleSymbol">
    <symbols>
      <symbol name="0" type="fill">
        <layer class="SimpleFill"><Option type="Map"><Option name="color" value="110,175,230,170" type="QString"/><Option name="style" value="solid" type="QString"/><Option name="outline_color" value="20,86,155,255" type="QString"/><Option name="outline_width" value="0.2" type="QString"/><Option name="outline_style" value="solid" type="QString"/><Option name="joinstyle" value="round" type="QString"/></Option></layer>
      </symbol>
    </symbols>
  </renderer-v2>
</qgis>

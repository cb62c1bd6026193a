<qgis version="3.40" styleCategories="Symbology|Labeling" labelsEnabled="1">
  <renderer-v2 type="singleSymbol">
    <symbols>
      <symbol name="0" type="marker">
        <layer class="SimpleMarker"><Option type="Map"><Option name="name" value="circle" type="QString"/><Option name="color" value="168,52,10,255" type="QString"/><Option name="outline_color" value="255,255,255,255" type="QString"/><Option name="size" value="2.4" type="QString"/></Option></layer>
      </symbol>
    </symbols>
  </renderer-v2>
  <labeling type="simple">
    <settings>
      <text-style fieldName="&quot;number&quot;" isExpression="1" fontFamily="Sans Serif" fontSize="9" fontSizeUnit="Point" fontWeight="75" textColor="255,255,255,255" textOpacity="1">
        <background shapeDraw="1" shapeType="3" shapeSizeX="0.7" shapeSizeY="0.7" shapeSizeUnit="MM" shapeOpacity="1" shapeFillColor="168,52,10,255" shapeBorderWidth="0.3" shapeBorderWidthUnit="MM" shapeBorderColor="255,255,255,255"/>
      </text-style>
      <placement placement="0" dist="1" distUnits="MM" priority="10" layerType="PointGeometry" />
      <rendering drawLabels="1" obstacle="0"/>
    </settings>
  </labeling>
</qgis>

<qgis version="3.40" styleCategories="Symbology|Labeling" labelsEnabled="1">
  <renderer-v2 type="RuleRenderer" symbollevels="1">
    <rules key="cases">
      <rule key="cases-0" filter="stage IN ('stop_work', 'appealed', 'damaged')" label="Stop work, appeal or damaged" symbol="0"/>
      <rule key="cases-1" filter="stage IN ('in_review', 'ready', 'waiting')" label="Not yet decided" symbol="1"/>
      <rule key="cases-2" filter="stage = 'issued'" label="Issued, not started" symbol="2"/>
      <rule key="cases-3" filter="stage IN ('construction', 'stabilized')" label="Under construction" symbol="3"/>
      <rule key="cases-4" filter="stage IN ('no_permit', 'denied', 'closed')" label="Closed, denied or no permit" symbol="4"/>
      <rule key="cases-5" filter="to_date(next_due) &lt; to_date(now())" label="Overdue" symbol="5"/>
    </rules>
    <symbols>
      <symbol name="0" type="fill">
        <layer class="SimpleFill" pass="0"><Option type="Map"><Option name="color" value="200,52,10,60" type="QString"/><Option name="outline_color" value="200,52,10,255" type="QString"/><Option name="outline_width" value="0.3" type="QString"/><Option name="joinstyle" value="round" type="QString"/></Option></layer>
        <layer class="CentroidFill" pass="1"><Option type="Map"><Option name="point_on_surface" value="1" type="QString"/><Option name="point_on_all_parts" value="0" type="QString"/></Option>
          <symbol name="@0@1" type="marker">
            <layer class="SimpleMarker"><Option type="Map"><Option name="name" value="diamond" type="QString"/><Option name="color" value="200,52,10,255" type="QString"/><Option name="outline_color" value="255,255,255,255" type="QString"/><Option name="outline_width" value="0.3" type="QString"/><Option name="size" value="2.6" type="QString"/></Option></layer>
          </symbol>
        </layer>
      </symbol>
      <symbol name="1" type="fill">
        <layer class="SimpleFill" pass="0"><Option type="Map"><Option name="color" value="222,168,20,60" type="QString"/><Option name="outline_color" value="222,168,20,255" type="QString"/><Option name="outline_width" value="0.3" type="QString"/><Option name="joinstyle" value="round" type="QString"/></Option></layer>
        <layer class="CentroidFill" pass="1"><Option type="Map"><Option name="point_on_surface" value="1" type="QString"/><Option name="point_on_all_parts" value="0" type="QString"/></Option>
          <symbol name="@1@1" type="marker">
            <layer class="SimpleMarker"><Option type="Map"><Option name="name" value="triangle" type="QString"/><Option name="color" value="222,168,20,255" type="QString"/><Option name="outline_color" value="255,255,255,255" type="QString"/><Option name="outline_width" value="0.3" type="QString"/><Option name="size" value="2.6" type="QString"/></Option></layer>
          </symbol>
        </layer>
      </symbol>
      <symbol name="2" type="fill">
        <layer class="SimpleFill" pass="0"><Option type="Map"><Option name="color" value="86,170,220,60" type="QString"/><Option name="outline_color" value="86,170,220,255" type="QString"/><Option name="outline_width" value="0.3" type="QString"/><Option name="joinstyle" value="round" type="QString"/></Option></layer>
        <layer class="CentroidFill" pass="1"><Option type="Map"><Option name="point_on_surface" value="1" type="QString"/><Option name="point_on_all_parts" value="0" type="QString"/></Option>
          <symbol name="@2@1" type="marker">
            <layer class="SimpleMarker"><Option type="Map"><Option name="name" value="pentagon" type="QString"/><Option name="color" value="86,170,220,255" type="QString"/><Option name="outline_color" value="255,255,255,255" type="QString"/><Option name="outline_width" value="0.3" type="QString"/><Option name="size" value="2.6" type="QString"/></Option></layer>
          </symbol>
        </layer>
      </symbol>
      <symbol name="3" type="fill">
        <layer class="SimpleFill" pass="0"><Option type="Map"><Option name="color" value="23,74,124,60" type="QString"/><Option name="outline_color" value="23,74,124,255" type="QString"/><Option name="outline_width" value="0.3" type="QString"/><Option name="joinstyle" value="round" type="QString"/></Option></layer>
        <layer class="CentroidFill" pass="1"><Option type="Map"><Option name="point_on_surface" value="1" type="QString"/><Option name="point_on_all_parts" value="0" type="QString"/></Option>
          <symbol name="@3@1" type="marker">
            <layer class="SimpleMarker"><Option type="Map"><Option name="name" value="square" type="QString"/><Option name="color" value="23,74,124,255" type="QString"/><Option name="outline_color" value="255,255,255,255" type="QString"/><Option name="outline_width" value="0.3" type="QString"/><Option name="size" value="2.6" type="QString"/></Option></layer>
          </symbol>
        </layer>
      </symbol>
      <symbol name="4" type="fill">
        <layer class="SimpleFill" pass="0"><Option type="Map"><Option name="color" value="130,138,146,60" type="QString"/><Option name="outline_color" value="130,138,146,255" type="QString"/><Option name="outline_width" value="0.3" type="QString"/><Option name="joinstyle" value="round" type="QString"/></Option></layer>
        <layer class="CentroidFill" pass="1"><Option type="Map"><Option name="point_on_surface" value="1" type="QString"/><Option name="point_on_all_parts" value="0" type="QString"/></Option>
          <symbol name="@4@1" type="marker">
            <layer class="SimpleMarker"><Option type="Map"><Option name="name" value="circle" type="QString"/><Option name="color" value="130,138,146,255" type="QString"/><Option name="outline_color" value="255,255,255,255" type="QString"/><Option name="outline_width" value="0.3" type="QString"/><Option name="size" value="2.6" type="QString"/></Option></layer>
          </symbol>
        </layer>
      </symbol>
      <symbol name="5" type="fill">
        <layer class="CentroidFill" pass="1"><Option type="Map"><Option name="point_on_surface" value="1" type="QString"/><Option name="point_on_all_parts" value="0" type="QString"/></Option>
          <symbol name="@5@0" type="marker">
            <layer class="SimpleMarker"><Option type="Map"><Option name="name" value="circle" type="QString"/><Option name="color" value="0,0,0,0" type="QString"/><Option name="outline_color" value="200,52,10,255" type="QString"/><Option name="outline_width" value="0.5" type="QString"/><Option name="size" value="5" type="QString"/></Option></layer>
          </symbol>
        </layer>
      </symbol>
    </symbols>
  </renderer-v2>
  <labeling type="simple">
    <settings>
      <text-style fieldName="coalesce(nullif(permit_number, ''), project_name)" isExpression="1" allowHtml="0" fontFamily="Sans Serif" fontSize="8" fontSizeUnit="Point" textColor="28,36,48,255" textOpacity="1">
        <text-buffer bufferDraw="1" bufferSize="0.8" bufferSizeUnits="MM" bufferColor="255,255,255,255" bufferOpacity="1"/>
      </text-style>
      <placement placement="0" dist="3" distUnits="MM" centroidInside="1" priority="5" layerType="PolygonGeometry"/>
      <rendering scaleVisibility="1" scaleMin="0" scaleMax="40000" drawLabels="1" obstacle="0"/>
    </settings>
  </labeling>
</qgis>

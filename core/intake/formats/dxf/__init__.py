"""DXF drawings, through ezdxf, which is loaded late."""

"""Made-up PDF sheets. At 72 ft to the inch a point is a foot, so areas can be read off the numbers."""

import io
import json
import zlib

WIDTH, HEIGHT = 600, 400
FLIP = f"1 0 0 -1 0 {HEIGHT} cm "  # after which the drawing's coordinates are those of the clicks
FONT = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>"
# A lot of 300 by 200, dashed limits of 100 by 50 that reach 2 ft from its west line, and a roof of 40 by 30.
LOT = "0 G 1 w 100 100 300 200 re S "
ROOF = "0.6 g 250 200 40 30 re f "


def dashes(*corners, dash=7, space=3):
    """Each a stroke of its own, with a whole one at both ends of each side."""
    strokes = []
    for start, end in zip(corners, [*corners[1:], corners[0]], strict=True):
        start, end = complex(*start), complex(*end)
        length = abs(end - start)
        count = round((length + space) / (dash + space))
        pitch = (length + space) / count
        for index in range(count):
            a, b = (
                start + (end - start) * along / length
                for along in (index * pitch, (index + 1) * pitch - space)
            )
            strokes.append(f"{a.real:.3f} {a.imag:.3f} m {b.real:.3f} {b.imag:.3f} l S")
    return " ".join(strokes) + " "


LIMITS = "1 0 0 RG 0.5 w " + dashes((102, 120), (202, 120), (202, 170), (102, 170))
PLAN = LOT + LIMITS + ROOF
SITE = {"role": "site", "tool": "outline", "at": [[250, 100], [350, 250]]}
DISTURBED = {"role": "disturbed", "tool": "outline", "gap": 4, "at": [[150, 120], [150, 150]]}
PROPOSED = {"role": "impervious_proposed", "tool": "shade", "surface": "roof", "at": [[270, 215]]}


def text(words, x, y, size=9):
    return f"0 g BT /F {size} Tf 1 0 0 -1 {x} {y} Tm ({words}) Tj ET "


def stream(content, entries=""):
    content = zlib.compress(content.encode("latin-1"))
    return b"<<%s/Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream" % (
        entries.encode(),
        len(content),
        content,
    )


def pdf(*drawings, page="", resources="", objects=(), catalog="", flip=FLIP, size=(WIDTH, HEIGHT)):
    """A page for each drawing. `objects` are numbered from 3."""
    first = 3 + len(objects)
    kids = " ".join(f"{first + 2 * index} 0 R" for index in range(len(drawings)))
    parts = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(drawings)}>>",
        *objects,
    ]
    for drawing in drawings:
        entries = f"/MediaBox[0 0 {size[0]} {size[1]}]/Resources<<{FONT}{resources}>>{page}"
        parts.append(f"<</Type/Page/Parent 2 0 R{entries}/Contents {len(parts) + 2} 0 R>>")
        parts.append(stream(flip + drawing))
    body, index = b"%PDF-1.6\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(parts) + 1)
    for number, part in enumerate(parts, start=1):
        index += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, part if isinstance(part, bytes) else part.encode())
    return (
        body
        + index
        + b"trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (len(parts) + 1, len(body))
    )


def scan(mode, dpi, size_in=(WIDTH / 72, HEIGHT / 72)):
    """The lot and the roof in lines 1 pt wide, and a mark on the roof. Pillow codes mode 1 as a fax."""
    from PIL import Image, ImageDraw

    picture = Image.new(mode, [round(side * dpi) for side in size_in], "white")
    pen, scale = ImageDraw.Draw(picture), dpi / 72
    for left, top, right, bottom in ((100, 100, 400, 300), (250, 200, 290, 230), (265, 210, 272, 216)):
        for by, color in ((0.5, "black"), (-0.5, "white")):
            box = [round(scale * edge) for edge in (left - by, top - by, right + by, bottom + by)]
            pen.rectangle([*box[:2], box[2] - 1, box[3] - 1], color)
    written = io.BytesIO()
    picture.save(written, "PDF", resolution=dpi)
    return written.getvalue()


def clicks(*shapes, top="feet_per_inch = 72\n", sheet="plan.pdf"):
    sections = ("".join(f"{key} = {json.dumps(value)}\n" for key, value in shape.items()) for shape in shapes)
    return f'sheet = "{sheet}"\n{top}\n' + "".join(f"[[shape]]\n{section}\n" for section in sections)


def submission(folder, content=None, shapes=(SITE, DISTURBED, PROPOSED), **named):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "plan.pdf").write_bytes(content or pdf(PLAN))
    (folder / "takeoff.toml").write_text(clicks(*shapes, **named))
    return folder

"""Made-up packets: forms of our own design, with the county's names for their fields."""

import io

import pypdf
from made_sheets import pdf, text

LETTER = (612, 792)
STANDARD = {
    "ProjectName": "Mill Road shop  ",
    "ApplicantName": "Sample Builders",
    "ApplicantAddress1": "12 Mill Road\r",
    "ApplicantAddress2": "Sample, WI 53000",
    "LandownerNames": "Sample Owner",
    "Parcel": "0611-222-3333-4",
    "Date_3": "3/5/26",
    "DisturbedArea": "5,000",
    "NewImperviousArea": "1200",
    "RedevelopedImperviousArea": "0",
    "ShorelandErosionControl": False,
    "Check Box2": True,
    "SitePlan": "Sheet C-200",
    "Check Box10": True,
    "TrackingControl": "",
}
SIMPLIFIED = {
    "ProjectName": "Shed pad",
    "ApplicantName": "Sample Builders",
    "Parcel": "061122233334",
    "Date": "April 6th, 2026",
    "DisturbedArea": "5,200 SF",
    "NewImpervious": "1,100",
    "StartDate": "2026-05-04",
    "StabilizationDate": "15 Jun 2026",
    "ShorelandErosionControl": False,
}


def page(*lines, size=LETTER, drawing="", **more):
    """A page of text. A line is its words, or its words, x, y and size."""
    placed = [
        (line, 72, 72 + 30 * row, 10) if isinstance(line, str) else line for row, line in enumerate(lines)
    ]
    words = "".join(text(*line) for line in placed)
    return pdf(drawing + words, size=size, flip=f"1 0 0 -1 0 {size[1]} cm ", **more)


def form(answers, **changes):
    """A fillable page. True and False are check boxes."""
    widgets = []
    for row, (name, answer) in enumerate((answers | changes).items()):
        value = f"/FT/Btn/V/{'Yes' if answer else 'Off'}"
        if isinstance(answer, str):
            value = f"/FT/Tx/V<FEFF{answer.encode('utf-16-be').hex()}>"
        widgets.append(
            f"<</Type/Annot/Subtype/Widget/T({name}){value}/Rect[300 {20 * row} 500 {20 * row + 15}]>>"
        )
    listed = " ".join(f"{3 + number} 0 R" for number in range(len(widgets)))
    return page(
        "Our form", objects=widgets, page=f"/Annots[{listed}]", catalog=f"/AcroForm<</Fields[{listed}]>>"
    )


def sheet(number, title, drawing=""):
    notes = [(f"B-{row}", 100 + 90 * row, 300, 8) for row in range(12)]
    block = [(title, 2200, 1500, 18), (number, 2300, 1650, 30), ("SEE GRADING PLAN", 900, 900, 20)]
    return page(*notes, *block, size=(2592, 1728), drawing=drawing)


SOIL_LOSS = page(("Soil loss worksheet", 72, 40, 16), "Slope length", "K factor", "LS factor")
SWALE = page(("Swale worksheet", 72, 40, 16), "Velocity 2.1", "Manning's n", "Flow 1.0 cfs")
COVER_LETTER = page("Dear reviewer,", "Please find the erosion control plan enclosed.", "Sincerely,")
FLATTENED = page("Erosion Control Permit Application", "Applicant name: Sample", "Total disturbed area 900")


def _bytes(writer):
    written = io.BytesIO()
    writer.write(written)
    return written.getvalue()


def county_worksheet(*rows, total="9.9"):
    """A page with the county's columns. A row is its begin, end, slope, length and C."""
    printed = [f"{a} {b} 1.0% 150 ZzB 0.40 {slope}% {feet} 1.00 {c} 1.0" for a, b, slope, feet, c in rows]
    heading = ("Soil loss worksheet", 72, 40, 16)
    return page(heading, "Map unit, K factor, slope length, LS factor", *printed, f"TOTAL {total}")


def bound(*documents):
    """One PDF of all their pages, with no list of fields, as some programs bind them."""
    writer = pypdf.PdfWriter()
    for document in documents:
        for each in pypdf.PdfReader(io.BytesIO(document)).pages:
            writer.add_page(each)
    return _bytes(writer)


def portfolio(files):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(page("Open the attachments", catalog="/Collection<<>>")))
    for name, content in files.items():
        writer.add_attachment(name, content)
    return _bytes(writer)


def locked(document):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(document))
    writer.encrypt("secret", algorithm="RC4-128")
    return _bytes(writer)


def write_packet(folder, files):
    folder.mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder

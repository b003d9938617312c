"""PDF forms as programs make them, and what PDFium shows of one."""

import io

import pypdfium2 as pdfium
from fpdf import FPDF
from pypdf import PdfReader, PdfWriter
from pypdf.generic import ArrayObject, NameObject, read_object

HEIGHT = 792
BOXES = {
    "name": (130, 700, 330, 718),
    "city": (400, 700, 550, 718),
    "zip": (50, 650, 150, 668),
    "notes": (50, 560, 330, 620),
    "agree": (50, 520, 62, 532),
    "post": (150, 480, 162, 492),
    "mail": (250, 480, 262, 492),
    "country": (130, 440, 330, 458),
    "days": (130, 380, 330, 425),
    "office": (130, 340, 330, 358),
    "signature": (130, 290, 330, 320),
}
WORDS = [
    *((50, 705, "Full name:"), (360, 705, "City:"), (50, 672, "Postal code"), (50, 625, "Anything else?")),
    *((68, 522, "I agree to the terms"), (50, 482, "Reply by:"), (168, 482, "Letter"), (268, 482, "E-mail")),
    *((50, 445, "Country"), (50, 412, "Days"), (50, 345, "Office use"), (50, 300, "Signature")),
]
FIELDS = {
    "name": "/FT/Tx/T(Text1)/Ff 2/DA(/Helv 11 Tf 0 g)",
    "city": "/FT/Tx/T(Text2)/TU(Town or city)/DA(/Helv 0 Tf 0 g)",
    "zip": "/FT/Tx/T(zip)/MaxLen 5/Ff 16777216",
    "notes": "/FT/Tx/T(notes)/Ff 4096",
    "agree": "/FT/Btn/T(Check Box1)/AS/Off",
    "country": "/FT/Ch/T(country)/Ff 131072/Opt[[(DE)(Germany)][(GR)<FEFF039503BB03BB03AC03B403B1>]]",
    "days": "/FT/Ch/T(days)/Ff 2097152/Opt[(Mon)(Tue)(Wed)]",
    "office": "/FT/Tx/T(office)/Ff 1/V(A-17)",
    "signature": "/FT/Sig/T(signature)",
}


def parsed(text):
    return read_object(io.BytesIO(f"<<{text}>>".encode()), None)


def form(settings="/NeedAppearances true", fields=None, pages=1):
    """Returns a form with a field of each kind on its first page. Only the radio buttons come with appearances."""
    pdf = FPDF(unit="pt", format="letter")
    pdf.set_font("helvetica", size=10)
    pdf.add_page()
    for x, y, text in WORDS:
        pdf.text(x, HEIGHT - y, text)
    for number in range(2, pages + 1):
        pdf.add_page()
        pdf.text(50, 50, f"Page {number}")
    writer = PdfWriter(clone_from=io.BytesIO(pdf.output()))

    def widget(name, entries):
        box = " ".join(map(str, BOXES[name]))
        annotation = parsed(f"/Type/Annot/Subtype/Widget/F 4/Rect[{box}]/MK<</BC[0.8]>>{entries}")
        return writer.add_annotation(0, annotation)

    roots = [widget(name, entries).indirect_reference for name, entries in (FIELDS | (fields or {})).items()]
    roots.append(group := writer._add_object(parsed("/FT/Btn/T(reply)/Ff 49152/Kids[]")))
    for index, name in enumerate(("post", "mail")):
        button = widget(name, "/AS/Off/AP<</N<<>>>>")
        button[NameObject("/Parent")] = group
        group.get_object()["/Kids"].append(button.indirect_reference)
        for state, drawn in ((f"/{index}", "3 3 6 6 re f"), ("/Off", "")):
            look = f"<</Subtype/Form/BBox[0 0 12 12]/Length {len(drawn)}>>stream\n{drawn}\nendstream"
            button["/AP"]["/N"][NameObject(state)] = writer._add_object(read_object(io.BytesIO(look.encode()), None))
    acroform = parsed(f"/DA(/Helv 10 Tf 0 g){settings}")
    acroform[NameObject("/Fields")] = ArrayObject(roots)
    writer.root_object[NameObject("/AcroForm")] = acroform
    writer.write(file := io.BytesIO())
    return file.getvalue()


def stored_values(data):
    return {name: field.get("/V") for name, field in PdfReader(io.BytesIO(data)).get_fields().items()}


def rendered(data, page=0):
    """Returns a page as a grey picture, with two pixels to a point."""
    document = pdfium.PdfDocument(data)
    document.init_forms()
    return document[page].render(scale=2).to_pil().convert("L")


def ink(picture, name):
    """Returns how many dark pixels a rendered page has in a field."""
    left, bottom, right, top = BOXES[name]
    return sum(picture.crop((left * 2, (HEIGHT - top) * 2, right * 2, (HEIGHT - bottom) * 2)).histogram()[:110])


def drawn_text(data, name):
    """Returns the text that a field's appearance draws."""
    document = pdfium.PdfDocument(data)
    pdfium.raw.FPDFPage_Flatten(document[0], pdfium.raw.FLAT_NORMALDISPLAY)
    document.save(flat := io.BytesIO())
    return pdfium.PdfDocument(flat.getvalue())[0].get_textpage().get_text_bounded(*BOXES[name])


def page_texts(data):
    return [page.get_textpage().get_text_range().strip() for page in pdfium.PdfDocument(data)]

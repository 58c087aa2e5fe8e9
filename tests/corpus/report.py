"""One model-written report, which the files in documents/ hold as LibreOffice and Chromium saved it.

`word_document()` is their source. The PDFs have small pages, a running head, page numbers and hyphenation.
"""

import io

import docx

TITLE = "The river survey"
SECTIONS = {
    "Measuring the water": [
        [
            "Dr. Okoro’s team measured the river at eleven stations between the reservoir and the estuary.",
            "Their instruments recorded temperature, conductivity and concentration of sediment without interruption.",
            "The well-known summer minimum arrived approximately three weeks earlier than in the preceding decade.",
        ],
        [
            "Groundwater contributed considerably more to the flow than the hydrologists had anticipated.",
            "Independent observations from the neighbouring catchment confirmed this interpretation.",
            "Nobody could explain the extraordinary readings at the café near the northernmost footbridge.",
        ],
    ],
    "Counting the fish": [
        [
            "Volunteers counted the migrating salmon from an observation platform throughout September.",
            "Underwater photographs distinguished individual animals by their characteristic markings.",
            "The population has recovered substantially since the demolition of the industrial weir.",
            "Environmental organisations nevertheless recommend continuing the restrictions on angling.",
        ],
        ["Three things threaten the recovery:"],
    ],
}
ITEMS = ["Warm water", "Fine silt", "Low flow"]
CLOSING = "Each is measured again next year."

SENTENCES = [TITLE]
HEADINGS = [0]
PARAGRAPH_STARTS = [0]
for heading, paragraphs in SECTIONS.items():
    HEADINGS.append(len(SENTENCES))
    for paragraph in [[heading], *paragraphs]:
        PARAGRAPH_STARTS.append(len(SENTENCES))
        SENTENCES += paragraph
SENTENCES += [*ITEMS, CLOSING]
PARAGRAPH_STARTS.append(len(SENTENCES) - 1)


def word_document():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Field reports, spring term"
    document.add_heading(TITLE, 0)
    for heading, paragraphs in SECTIONS.items():
        document.add_heading(heading, 1)
        for paragraph in paragraphs:
            document.add_paragraph(" ".join(paragraph))
    for item in ITEMS:
        document.add_paragraph(item, style="List Bullet")
    document.add_paragraph(CLOSING)
    return document


def saved(document):
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()

"""The baseline of `against_docling.py`: the boxes of Docling's tables. Run by an interpreter that has Docling.

python docling_boxes.py GAP_TOLERANCE WORKBOOK... prints a line of JSON for each workbook.
"""

import json
import sys

from docling.datamodel.backend_options import MsExcelBackendOptions
from docling.datamodel.base_models import InputFormat
from docling.document_converter import DocumentConverter

gap_tolerance, *files = sys.argv[1:]
converter = DocumentConverter(allowed_formats=[InputFormat.XLSX])
options = MsExcelBackendOptions(gap_tolerance=int(gap_tolerance), treat_singleton_as_text=True)
converter.format_to_options[InputFormat.XLSX].backend_options = options
for file in files:
    boxes = (table.prov[0].bbox for table in converter.convert(file).document.tables)
    print(json.dumps([[int(edge) for edge in (box.t, box.l, box.b, box.r)] for box in boxes]))

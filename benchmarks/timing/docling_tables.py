"""The baseline: Docling writes the tables of workbooks as CSV. Run by an interpreter that has Docling.

python docling_tables.py SHEETS.json OUTPUT_FOLDER, where the JSON lists the sheets to read for each file
"""

import json
import sys
from pathlib import Path

from docling.datamodel.backend_options import MsExcelBackendOptions
from docling.datamodel.base_models import InputFormat
from docling.document_converter import DocumentConverter

listing, folder = map(Path, sys.argv[1:])
folder.mkdir(exist_ok=True)
converter = DocumentConverter(allowed_formats=[InputFormat.XLSX])
for file, sheets in json.loads(listing.read_text()).items():
    converter.format_to_options[InputFormat.XLSX].backend_options = MsExcelBackendOptions(sheet_names=sheets)
    result = converter.convert(file, raises_on_error=False)
    for number, table in enumerate(result.document.tables):
        table.export_to_dataframe(doc=result.document).to_csv(folder / f"{Path(file).stem}.{number}.csv")

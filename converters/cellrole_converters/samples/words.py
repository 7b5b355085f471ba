"""The words of the demo's samples, on which `layouts/vocabulary.py` builds. Every organisation and figure is invented.

Words are drawn by their index, so adding one or moving one changes the sheets that a seed gives.
"""

import re
from typing import NamedTuple


class Vocabulary(NamedTuple):
    """The words of one language. `topics` maps a name such as "price" to its phrases."""

    topics: dict[str, list[str]]
    subjects: list[tuple[str, list[str]]]  # a column's name, and things that it lists once each
    categories: list[tuple[str, list[str]]]  # a column's name, and a few values that recur in it
    months: list[str]
    syllables: list[str]  # of invented words
    space: str = " "
    decimal_comma: bool = True


def vocabulary(subjects: str, categories: str, months: str = "", syllables: str = "", **topics: str) -> Vocabulary:
    """Read lists whose phrases are parted by `|` or by line breaks."""
    phrases = {topic: _split(text) for topic, text in topics.items()}
    return Vocabulary(phrases, _named_lists(subjects), _named_lists(categories), _split(months), syllables.split())


def _split(text: str) -> list[str]:
    return re.split(r"\s*[|\n]\s*", text.strip())


def _named_lists(text: str) -> list[tuple[str, list[str]]]:
    """Read `name/other name = thing|thing; name = thing|thing`."""
    pairs = (entry.strip().split(" = ") for entry in text.split(";"))
    return [(name, _split(things)) for names, things in pairs for name in names.split("/")]


ENGLISH = vocabulary(
    title="Quarterly results|Operating summary|Annual review of activity|Budget against actual|Monthly report|"
    "Northfield Trading Ltd|Volumes and values, selected years|Planning figures|FINANCIAL OVERVIEW|Key indicators",
    subtitle="(in thousands, except where noted)|Year ended 31 December|Provisional figures|As of 30 June 2023|"
    "[Seasonally adjusted. Based on a sample survey]|All amounts in USD",
    subjects="""Region = North|South|East|West|Central|Highlands|Lakeside|Coastal|Metro|Islands|River Valley|Border;
        Product = Desk lamp|Office chair|Monitor arm|Notebook A5|Cable set|Whiteboard|Stapler|Shelf unit|Headset;
        Account = Salaries|Rent|Travel|Insurance|Utilities|Training|Legal fees|Software|Repairs|Advertising|Postage;
        Country = Brazil|Canada|Denmark|Egypt|France|Ghana|India|Japan|Kenya|Mexico|Norway|Peru|Spain|Vietnam;
        Age group = Under 15|15 to 24 years|25 to 34 years|35 to 44 years|45 to 54 years|55 to 64 years|65 and over""",
    group="Domestic|Overseas|Retail|Wholesale|Public sector|Private sector|NEW BUSINESS|Renewals:|Urban|Rural",
    count="Units|Revenue|Cost|Budget|Actual|Forecast|Orders|Hours|Net amount|Number|Volume (t)|Balance",
    spanner="Imports|Exports|This year|Last year|Men|Women|Online|In store|Planned|Delivered",
    months="Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec",
    field="Ref. no|Date|Owner",  # headings of a code, a date and a person
    person="A. Okafor|B. Lindqvist|C. Moreau|D. Tanaka|E. Silva|F. Novak|G. Patel|H. Walsh",
    categories="Status = Open|Closed|Pending|Approved|On hold",
    total="Total|TOTAL|Grand total|All|Overall",
    subtotal="Subtotal",
    table="Table",
    note="Source: internal records.|Note: figures may not add up because of rounding.|* Estimate|"
    "1 Excludes transfers between sites.|n/a = not available|Prepared by the finance team|Last updated 14 March 2024|"
    "Figures for earlier years have been revised and are not comparable with those published before.",
)._replace(decimal_comma=False)
GERMAN = vocabulary(
    title="Jahresübersicht|Umsatz und Kosten|Ergebnisse nach Bereichen|Monatsbericht|Kennzahlen im Vergleich",
    subtitle="in 1 000 Euro|Stand: 31.12.2023|Vorläufige Ergebnisse",
    subjects="""Land = Bayern|Berlin|Bremen|Hamburg|Hessen|Saarland|Sachsen|Thüringen|Niedersachsen|Brandenburg;
        Kostenart = Löhne|Miete|Reisen|Energie|Wartung|Versicherung|Fortbildung|Werbung""",
    group="Inland|Ausland|Einzelhandel|Großhandel|Öffentlicher Bereich",
    count="Anzahl|Umsatz|Kosten|Plan|Ist|Stunden|Menge|Aufträge",
    spanner="Einfuhr|Ausfuhr|Männer|Frauen|Vorjahr|Berichtsjahr",
    months="Jan|Feb|Mär|Apr|Mai|Jun|Jul|Aug|Sep|Okt|Nov|Dez",
    field="Nr.|Datum|Zuständig",
    person="K. Müller|L. Schäfer|M. Yılmaz|N. Becker|O. Krüger",
    categories="Status = offen|erledigt|geprüft|storniert",
    total="Insgesamt|Summe|Gesamt",
    subtotal="Zusammen",
    table="Tabelle",
    note="Quelle: eigene Erhebung.|1) Ohne Umbuchungen.|Abweichungen in den Summen durch Runden der Zahlen.",
)
FRENCH = vocabulary(
    title="Bilan annuel|Activité par secteur|Évolution des dépenses|Résultats trimestriels|Chiffres clés",
    subtitle="en milliers d'euros|Données provisoires|Situation au 1er janvier",
    subjects="""Région = Bretagne|Normandie|Occitanie|Corse|Grand Est|Île-de-France|Pays de la Loire|Hauts-de-France;
        Secteur = Agriculture|Industrie|Construction|Commerce|Transports|Santé|Éducation|Hébergement""",
    group="Secteur public|Secteur privé|Métropole|Outre-mer|Zone rurale",
    count="Effectif|Recettes|Dépenses|Prévu|Réalisé|Heures|Montant|Quantité",
    spanner="Hommes|Femmes|Importations|Exportations|Achats|Ventes",
    months="janv.|févr.|mars|avr.|mai|juin|juil.|août|sept.|oct.|nov.|déc.",
    field="Réf.|Date|Responsable",
    person="P. Lefèvre|Q. Diallo|R. Garnier|S. Benoît|T. Nguyen",
    categories="État = en cours|terminé|validé|annulé",
    total="Total|Ensemble|Total général",
    subtotal="Sous-total",
    table="Tableau",
    note="Source : enquête annuelle.|Champ : établissements de dix salariés ou plus.|(p) Données provisoires.",
)
JAPANESE = vocabulary(
    title="年間売上集計|地域別の実績|月次報告|予算と実績の比較",
    subtitle="（単位：千円）|令和5年度|速報値",
    subjects="""地域 = 北海道|東北|関東|中部|近畿|中国|四国|九州|沖縄;
        費目 = 人件費|家賃|旅費|光熱費|通信費|広告費|消耗品費""",
    group="国内|海外|小売|卸売|公共部門",
    count="件数|売上高|費用|予算|実績|数量|金額|時間",
    spanner="輸入|輸出|男|女|前年度|今年度",
    months="1月|2月|3月|4月|5月|6月|7月|8月|9月|10月|11月|12月",
    field="番号|日付|担当者",
    person="佐藤|鈴木|高橋|田中|伊藤",
    categories="状況 = 対応中|完了|承認済|保留",
    total="合計|総数|計",
    subtotal="小計",
    table="表",
    note="資料：社内集計|注：四捨五入のため、合計が一致しないことがある。|※ 推計値を含む。",
)._replace(space="", decimal_comma=False)
RUSSIAN = vocabulary(
    title="Годовой отчёт|Основные показатели|Расходы по статьям|План и факт",
    subtitle="(тысяч рублей)|на конец года|Предварительные данные",
    subjects="Статья = Зарплата|Аренда|Командировки|Связь|Ремонт|Реклама|Обучение|Страхование",
    group="Город|Село|Розница|Опт|Филиалы",
    count="Количество|Выручка|Затраты|План|Факт|Часы|Остаток|Заказы",
    spanner="Импорт|Экспорт|Мужчины|Женщины|Приход|Расход",
    months="янв|фев|мар|апр|май|июн|июл|авг|сен|окт|ноя|дек",
    field="№|Дата|Исполнитель",
    person="Иванова|Петров|Смирнова|Ким|Орлов",
    categories="Статус = открыт|закрыт|в работе|отменён",
    total="Всего|Итого",
    subtotal="Итого по группе",
    table="Таблица",
    note="Источник: данные учёта.|1) Без внутренних оборотов.|Примечание: данные округлены.",
)
ARABIC = vocabulary(
    title="التقرير السنوي|المؤشرات الرئيسية|المبيعات حسب المنطقة",
    subtitle="بالآلاف|بيانات أولية",
    subjects="المنطقة = الشمالية|الجنوبية|الشرقية|الغربية|الوسطى|الساحلية|العاصمة",
    group="حضر|ريف|القطاع العام|القطاع الخاص",
    count="العدد|الإيرادات|التكلفة|الميزانية|الفعلي|الكمية|الساعات|الرصيد",
    spanner="الواردات|الصادرات|ذكور|إناث",
    months="يناير|فبراير|مارس|أبريل|مايو|يونيو|يوليو|أغسطس|سبتمبر|أكتوبر|نوفمبر|ديسمبر",
    field="الرقم|التاريخ|المسؤول",
    person="ليلى|عمر|سارة|يوسف",
    categories="الحالة = مفتوح|مغلق|قيد المراجعة",
    total="الإجمالي|المجموع",
    subtotal="المجموع الفرعي",
    table="جدول",
    note="المصدر: السجلات الداخلية.|ملاحظة: الأرقام مقربة.|* تقديرات",
)
LANGUAGES = (*[ENGLISH] * 10, GERMAN, GERMAN, FRENCH, FRENCH, JAPANESE, RUSSIAN, ARABIC)

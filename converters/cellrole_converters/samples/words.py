"""The words of the demo's samples, on which `layouts/vocabulary.py` builds. Every organisation and figure is invented.

Words are drawn by their index, so adding one or moving one changes the sheets that a seed gives.
"""

from typing import NamedTuple


class Language(NamedTuple):
    """The words of one language, by the part of a sheet that they stand in."""

    titles: list[str]
    subtitles: list[str]
    subjects: dict[str, list[str]]  # a first column's heading, and the things that it lists
    groups: list[str]
    measures: list[str]
    spanners: list[str]
    periods: list[str]
    fields: list[str]  # headings of a code, a date, a person and a state
    people: list[str]
    states: list[str]
    totals: list[str]
    subtotal: str
    table: str
    notes: list[str]


def _language(subjects: dict[str, str], subtotal: str, table: str, **lists: str) -> Language:
    return Language(
        subjects={heading: things.split("|") for heading, things in subjects.items()},
        subtotal=subtotal,
        table=table,
        **{name: words.split("|") for name, words in lists.items()},
    )


ENGLISH = _language(
    titles="Quarterly results|Operating summary|Annual review of activity|Budget against actual|Monthly report|"
    "Northfield Trading Ltd|Volumes and values, selected years|Planning figures|FINANCIAL OVERVIEW|Key indicators",
    subtitles="(in thousands, except where noted)|Year ended 31 December|Provisional figures|As of 30 June 2023|"
    "[Seasonally adjusted. Based on a sample survey]|All amounts in USD",
    subjects={
        "Region": "North|South|East|West|Central|Highlands|Lakeside|Coastal|Metro|Islands|River Valley|Border",
        "Product": "Desk lamp|Office chair|Monitor arm|Notebook A5|Cable set|Whiteboard|Stapler|Shelf unit|Headset",
        "Account": "Salaries|Rent|Travel|Insurance|Utilities|Training|Legal fees|Software|Repairs|Advertising|Postage",
        "Country": "Brazil|Canada|Denmark|Egypt|France|Ghana|India|Japan|Kenya|Mexico|Norway|Peru|Spain|Vietnam",
        "Age group": "Under 15|15 to 24 years|25 to 34 years|35 to 44 years|45 to 54 years|55 to 64 years|65 and over",
    },
    groups="Domestic|Overseas|Retail|Wholesale|Public sector|Private sector|NEW BUSINESS|Renewals:|Urban|Rural",
    measures="Units|Revenue|Cost|Budget|Actual|Forecast|Orders|Hours|Net amount|Number|Volume (t)|Balance",
    spanners="Imports|Exports|This year|Last year|Men|Women|Online|In store|Planned|Delivered",
    periods="Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec",
    fields="Ref. no|Date|Owner|Status",
    people="A. Okafor|B. Lindqvist|C. Moreau|D. Tanaka|E. Silva|F. Novak|G. Patel|H. Walsh",
    states="Open|Closed|Pending|Approved|On hold",
    totals="Total|TOTAL|Grand total|All|Overall",
    subtotal="Subtotal",
    table="Table",
    notes="Source: internal records.|Note: figures may not add up because of rounding.|* Estimate|"
    "1 Excludes transfers between sites.|n/a = not available|Prepared by the finance team|Last updated 14 March 2024|"
    "Figures for earlier years have been revised and are not comparable with those published before.",
)
GERMAN = _language(
    titles="Jahresübersicht|Umsatz und Kosten|Ergebnisse nach Bereichen|Monatsbericht|Kennzahlen im Vergleich",
    subtitles="in 1 000 Euro|Stand: 31.12.2023|Vorläufige Ergebnisse",
    subjects={
        "Land": "Bayern|Berlin|Bremen|Hamburg|Hessen|Saarland|Sachsen|Thüringen|Niedersachsen|Brandenburg",
        "Kostenart": "Löhne|Miete|Reisen|Energie|Wartung|Versicherung|Fortbildung|Werbung",
    },
    groups="Inland|Ausland|Einzelhandel|Großhandel|Öffentlicher Bereich",
    measures="Anzahl|Umsatz|Kosten|Plan|Ist|Stunden|Menge|Aufträge",
    spanners="Einfuhr|Ausfuhr|Männer|Frauen|Vorjahr|Berichtsjahr",
    periods="Jan|Feb|Mär|Apr|Mai|Jun|Jul|Aug|Sep|Okt|Nov|Dez",
    fields="Nr.|Datum|Zuständig|Status",
    people="K. Müller|L. Schäfer|M. Yılmaz|N. Becker|O. Krüger",
    states="offen|erledigt|geprüft|storniert",
    totals="Insgesamt|Summe|Gesamt",
    subtotal="Zusammen",
    table="Tabelle",
    notes="Quelle: eigene Erhebung.|1) Ohne Umbuchungen.|Abweichungen in den Summen durch Runden der Zahlen.",
)
FRENCH = _language(
    titles="Bilan annuel|Activité par secteur|Évolution des dépenses|Résultats trimestriels|Chiffres clés",
    subtitles="en milliers d'euros|Données provisoires|Situation au 1er janvier",
    subjects={
        "Région": "Bretagne|Normandie|Occitanie|Corse|Grand Est|Île-de-France|Pays de la Loire|Hauts-de-France",
        "Secteur": "Agriculture|Industrie|Construction|Commerce|Transports|Santé|Éducation|Hébergement",
    },
    groups="Secteur public|Secteur privé|Métropole|Outre-mer|Zone rurale",
    measures="Effectif|Recettes|Dépenses|Prévu|Réalisé|Heures|Montant|Quantité",
    spanners="Hommes|Femmes|Importations|Exportations|Achats|Ventes",
    periods="janv.|févr.|mars|avr.|mai|juin|juil.|août|sept.|oct.|nov.|déc.",
    fields="Réf.|Date|Responsable|État",
    people="P. Lefèvre|Q. Diallo|R. Garnier|S. Benoît|T. Nguyen",
    states="en cours|terminé|validé|annulé",
    totals="Total|Ensemble|Total général",
    subtotal="Sous-total",
    table="Tableau",
    notes="Source : enquête annuelle.|Champ : établissements de dix salariés ou plus.|(p) Données provisoires.",
)
JAPANESE = _language(
    titles="年間売上集計|地域別の実績|月次報告|予算と実績の比較",
    subtitles="（単位：千円）|令和5年度|速報値",
    subjects={
        "地域": "北海道|東北|関東|中部|近畿|中国|四国|九州|沖縄",
        "費目": "人件費|家賃|旅費|光熱費|通信費|広告費|消耗品費",
    },
    groups="国内|海外|小売|卸売|公共部門",
    measures="件数|売上高|費用|予算|実績|数量|金額|時間",
    spanners="輸入|輸出|男|女|前年度|今年度",
    periods="1月|2月|3月|4月|5月|6月|7月|8月|9月|10月|11月|12月",
    fields="番号|日付|担当者|状況",
    people="佐藤|鈴木|高橋|田中|伊藤",
    states="対応中|完了|承認済|保留",
    totals="合計|総数|計",
    subtotal="小計",
    table="表",
    notes="資料：社内集計|注：四捨五入のため、合計が一致しないことがある。|※ 推計値を含む。",
)
RUSSIAN = _language(
    titles="Годовой отчёт|Основные показатели|Расходы по статьям|План и факт",
    subtitles="(тысяч рублей)|на конец года|Предварительные данные",
    subjects={"Статья": "Зарплата|Аренда|Командировки|Связь|Ремонт|Реклама|Обучение|Страхование"},
    groups="Город|Село|Розница|Опт|Филиалы",
    measures="Количество|Выручка|Затраты|План|Факт|Часы|Остаток|Заказы",
    spanners="Импорт|Экспорт|Мужчины|Женщины|Приход|Расход",
    periods="янв|фев|мар|апр|май|июн|июл|авг|сен|окт|ноя|дек",
    fields="№|Дата|Исполнитель|Статус",
    people="Иванова|Петров|Смирнова|Ким|Орлов",
    states="открыт|закрыт|в работе|отменён",
    totals="Всего|Итого",
    subtotal="Итого по группе",
    table="Таблица",
    notes="Источник: данные учёта.|1) Без внутренних оборотов.|Примечание: данные округлены.",
)
ARABIC = _language(
    titles="التقرير السنوي|المؤشرات الرئيسية|المبيعات حسب المنطقة",
    subtitles="بالآلاف|بيانات أولية",
    subjects={"المنطقة": "الشمالية|الجنوبية|الشرقية|الغربية|الوسطى|الساحلية|العاصمة"},
    groups="حضر|ريف|القطاع العام|القطاع الخاص",
    measures="العدد|الإيرادات|التكلفة|الميزانية|الفعلي|الكمية|الساعات|الرصيد",
    spanners="الواردات|الصادرات|ذكور|إناث",
    periods="يناير|فبراير|مارس|أبريل|مايو|يونيو|يوليو|أغسطس|سبتمبر|أكتوبر|نوفمبر|ديسمبر",
    fields="الرقم|التاريخ|المسؤول|الحالة",
    people="ليلى|عمر|سارة|يوسف",
    states="مفتوح|مغلق|قيد المراجعة",
    totals="الإجمالي|المجموع",
    subtotal="المجموع الفرعي",
    table="جدول",
    notes="المصدر: السجلات الداخلية.|ملاحظة: الأرقام مقربة.|* تقديرات",
)
LANGUAGES = (*[ENGLISH] * 10, GERMAN, GERMAN, FRENCH, FRENCH, JAPANESE, RUSSIAN, ARABIC)

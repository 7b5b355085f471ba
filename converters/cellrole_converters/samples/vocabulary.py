"""The words of the samples. They are drawn by their index, so adding or moving one changes the sheets of a seed."""

import re
from typing import NamedTuple


class Vocabulary(NamedTuple):
    """The words of one language. `topics` maps a name such as "price" to its phrases."""

    topics: dict[str, list[str]]
    subjects: list[tuple[str, list[str]]]  # a column's name, and things that it lists once each
    categories: list[tuple[str, list[str]]]  # a column's name, and a few values that recur in it
    months: list[str]
    syllables: list[str]  # of invented words
    space: str
    decimal_comma: bool


def _split(text: str) -> list[str]:
    return re.split(r"\s*[|\n]\s*", text.strip())


def _named_lists(text: str) -> list[tuple[str, list[str]]]:
    """Read `name/other name = thing|thing; name = thing|thing`."""
    pairs = (entry.strip().split(" = ") for entry in text.split(";"))
    return [(name, _split(things)) for names, things in pairs for name in names.split("/")]


def _vocabulary(
    months: str,
    syllables: str,
    subjects: str,
    categories: str,
    space: str = " ",
    decimal_comma: bool = False,
    **topics: str,
) -> Vocabulary:
    return Vocabulary(
        topics={topic: _split(text) for topic, text in topics.items()},
        subjects=_named_lists(subjects),
        categories=_named_lists(categories),
        months=_split(months),
        syllables=syllables.split(),
        space=space,
        decimal_comma=decimal_comma,
    )


_SYLLABLES = """ba bel bor bri ca cas cor da del dun el en fa fen gal gor ha hol in is jo ka kel la lin lo ma mer mon na
    nor o ol pa pel quin ra ren ros sa sel sto ta ter ton tri u ur va ven wen wick ya zo ley ford by ia us er ash"""

ENGLISH = _vocabulary(
    months="Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec",
    syllables=_SYLLABLES,
    subjects="""Region = North|South|East|West|Central|Highlands|Lakeside|Coastal|Metro|Islands|River Valley|Border;
        Product = Desk lamp|Office chair|Monitor arm|Notebook A5|Cable set|Whiteboard|Stapler|Shelf unit|Headset;
        Account = Salaries|Rent|Travel|Insurance|Utilities|Training|Legal fees|Software|Repairs|Advertising|Postage;
        Country = Brazil|Canada|Denmark|Egypt|France|Ghana|India|Japan|Kenya|Mexico|Norway|Peru|Spain|Vietnam;
        Age group = Under 15|15 to 24 years|25 to 34 years|35 to 44 years|45 to 54 years|55 to 64 years|65 and over;
        Department/Team/Cost centre = Finance|Legal|Human Resources|IT|Sales|Marketing|Research and development
        Logistics|Customer care|Facilities|Procurement|Audit|Security|Design|Quality|Payroll|Treasury|Press office;
        Crop/Commodity/Produce = Wheat|Barley|Oats|Maize|Rice|Soybeans|Sugar beet|Potatoes|Apples|Pears|Cotton|Coffee
        Lentils|Rapeseed|Hops|Olives|Tomatoes|Onions|Flax|Millet;
        Species/Animal/Common name = Otter|Red fox|Badger|Heron|Barn owl|Wren|Pike|Brown trout|Adder|Hare|Stoat|Lapwing
        Curlew|Roe deer|Newt|Kingfisher|Mole|Swift;
        Course/Subject/Module = Algebra|Biology|Chemistry|History of art|Geography|Music|Physics II|Latin|Economics
        Statistics|Creative writing|Ethics|Geology|Intro to programming|Nursing|Law;
        Item/Article/Description/Material = Copper pipe 15 mm|Gloves|Cement, 25 kg|Paint (white)|Ladder|Fuse 13A|Plywood
        Drill bits|Sandpaper|Rope|Valve|Gasket|Tarpaulin|Wire mesh|Sealant|Bricks|Filter|Pump|Bearing|Toner;
        Task/Activity/Step = Kick-off meeting|Survey the site|Draft the plan|Order materials|Review|Testing|Sign-off
        Train staff|Migrate data|Print leaflets|Book venue|Clean up|Final report|Install|Handover;
        State/Location/Market = Alabama|Alaska|Arizona|California|Colorado|Florida|Georgia|Idaho|Iowa|Kansas|Maine
        Nevada|New Mexico|New York|North Dakota|Ohio|Oregon|Texas|Utah|Vermont|West Virginia;
        City/Town/Office/Destination = Oslo|Lima|Cairo|Perth|Leeds|Porto|Lyon|Osaka|Quito|Accra|San Diego|Cape Town
        Riga|Pune|Cork|Graz|Buenos Aires|Hanoi|Turin|Dakar;
        Industry/Sector = Agriculture, forestry and fishing|Mining|Manufacturing|Electricity and gas|Construction
        Retail trade|Transport and storage|Education|Health care|Real estate|Arts and recreation|Other services;
        Room/Venue/Building = Main hall|Attic|Boiler house|Gym|Lab 2|Canteen|Reception|Workshop|Chapel|Annex|Garage
        Nursery|Pavilion|Store|Cellar;
        Dish/Ingredient = Soup|Bread|Butter|Eggs|Green salad|Rice pudding|Cheese|Lemonade|Flour|Honey|Pasta|Milk""",
    categories="""Status = Open|Closed|Pending|Approved|On hold;
        Priority/Risk/Severity = High|Medium|Low|Critical; Sex/Gender = F|M; Gender = Female|Male;
        Size = S|M|L|XL; Colour/Color = red|green|blue|black|white|grey; Grade/Class = A|B|C|D|A-|B+;
        Role/Job title/Position = Analyst|Manager|Clerk|Engineer|Nurse|Director|Driver|Senior adviser|Intern;
        Payment/Method = Cash|Card|Cheque|Bank transfer; Type/Side = Buy|Sell; Currency = USD|EUR|GBP|JPY|CAD;
        Unit/UoM = kg|each|box|m|litre|hours; Day = Monday|Tuesday|Wednesday|Thursday|Friday|Saturday;
        Result/Outcome = pass|fail|retest; Frequency = Daily|Weekly|Monthly|Annual; Zone/Area = North|South|East|West;
        Channel/Source = Web|Phone|Post|Walk-in|Referral; Treatment/Condition = control|low dose|high dose;
        Category/Type = Hardware|Services|Food|Travel|Supplies|Other; Scope/Applies to = All|Staff|Visitors|None""",
    given="""Aisha|Ben|Carlos|Dana|Elif|Farid|Grace|Hugo|Ivy|Jon|Keiko|Liam|Maya|Noor|Omar|Priya|Rosa|Sam|Theo|Uma|Vera
        Will|Xin|Yusuf|Zoe|April|Mark|Christopher|Alexandra|Jo""",
    family="""Adams|Baker|Chen|Diaz|Evans|Fischer|Gupta|Hall|Ito|Jones|Khan|Lopez|McLeod|Nguyen|O'Brien|Price|Rossi
        Smith|Taylor|van Dijk|Wright|Young|Kowalski|Day""",
    legal_form="Inc.|Ltd|LLC|Corp|& Sons|Group|Energy|Bank|Holdings|Partners|plc|Trading Co.|Systems",
    person="Name|Employee|Student|Contact|Owner|Author|Patient|Player|Assigned to|Full name|Manager|Driver|Teacher|Who",
    firm="Company|Customer|Supplier|Vendor|Client|Counterparty|Organisation|Brand|Payee|Company name|Carrier",
    place="Site|Village|District|Station|Branch|County|Place|Location|Plant|School|Ward|Project|Model|Name|Label",
    code="ID|Code|Ref|Order no.|Part number|Invoice #|Account|Serial|Key|Case|Deal ID|Lot|Ticker|ISBN|Specimen|Zip",
    index="#|No.|No|ID|Rank|Row|n|Item|Seq|Line|Trial",
    date="Date|Due|Start date|End|Created|Delivered on|Born|Updated|Expiry|Posted|Timestamp|When|Week ending|Received",
    time="Time|Start|Finish|Arrival|Departs|Duration|Hour|Clock in",
    year="Year|Season|Built|Since|Fiscal year",
    month="Month|Period|Quarter",
    flag="Active|Paid|Done|Member?|In stock|Approved|Verified|Is valid|Attending",
    yes_no="Yes/No|Y/N|yes/no|true/false|x/-",
    prose="Comments|Notes|Description|Remarks|Details|Action|Reason|Summary|Definition|Feedback|Issue|Message",
    email="Email|E-mail|Contact email|Login|Website|Link",
    phone="Phone|Tel.|Mobile|Fax|Extension",
    address="Address|Street|Delivery address",
    rating="Rating|Review|Quality|Significance",
    count="""Count|Qty|Quantity|Cases|Staff|Visitors|Population|Votes|Points|Calls|Stock|Sold|Pupils|Number of loans
        Headcount|Tonnes|Days|Seats|Downloads|Households|Wins|N|Total hours|Gross volume|Units|Revenue|Cost|Budget
        Actual|Forecast|Orders|Hours|Net amount|Number|Volume (t)|Balance""",
    money="""Amount|Sales|Fee|Value|Salary|Income|Spend|Tax|Debit|Credit|Amount due|Grant|Profit|Freight|Total cost
        Market value|Net pay|Prior year|Expenses""",
    price="Price|Unit price|Rate|Cost each|List price",
    product="Amount|Line total|Cost|Value|Extended price|Total",
    difference="Variance|Change|Difference|+/-|Over (under)",
    running="Balance|Running total|Cumulative|To date",
    reading="""Temperature|Pressure|Weight|Height|Length|Speed|Score|Index|Wind speed|Rainfall|Voltage|Current|Latitude
        Longitude|Density|Mean|Std dev|Min|Max|x|y|CO2|Age|Yield|p value|Average stay|Signal|Ch1|RPM""",
    rate="%|Rate|Share|Growth|Margin|% of total|Percent|Change %|Discount|Uptake|Response rate",
    group="""Full-time|Part-time|Europe|Asia and Pacific|Americas|Africa|Phase 1|Phase 2|Fixed costs|Variable costs
        Adults|Children|Capital projects|Northern division|Southern division|Equipment|Personnel|Core|Optional
        Spring term|Existing customers|Goods|Services|Head office|Inland|Coast|Administration|Production|Other items
        Domestic|Overseas|Retail|Wholesale|Public sector|Private sector|NEW BUSINESS|Renewals|Urban|Rural""",
    section="Group|Division|Category|Region|Section|Type|Class|Programme",
    spanner="""Budget|Actual|Forecast|Before|After|Inbound|Outbound|Morning|Evening|Site A|Site B|Baseline|Follow-up
        Current month|Year to date|Public|Private|Peak|Off-peak|Contact details|First half|Second half|Results|Imports
        Exports|This year|Last year|Men|Women|Online|In store|Planned|Delivered""",
    total="""Total|Total|Total|Totals|Total:|Sum|Grand Total|Combined|All areas|TOTALS|total|Overall total|Total|TOTAL
        Grand total|All|Overall""",
    subtotal="Subtotal|Total",
    total_of="Total {}|Total {}|{} total|{} Total|Subtotal {}|All {}|Total, {}|Sub-total: {}",
    of_which="of which {}|of which: {}|incl. {}",
    average="Average|Mean|Avg|Average:|AVERAGE",
    median="Median",
    minimum="Min|Minimum|Lowest",
    maximum="Max|Maximum|Highest",
    namesake="""Total Wine|TotalEnergies|Total|Total Fitness Ltd|Sum Lee|Max|Min|Max Weber|All Saints|Net Solutions|TTL
        SUM1|Mean Bean Cafe|Overall Cleaning|Balance Bikes|Median Road|Totale|Summa|Soma|Suma|Ensemble|Grand Rapids
        Average Joe's|Tot Spot|Fishing net|Total Recall|Media|Toplam|Somme|All-purpose flour""",
    measure="""Total income|Total hours worked|Net migration|Average rent|Total fertility rate|Total nitrogen|Median age
        Total cholesterol|Total floor area|Maximum load|Overall score|Net weight|Total assets|Total dissolved solids""",
    title="""Staff directory|Price list|Inventory|Attendance register|Order book|Field observations|Contacts|Schedule
        Test results|Expense claim|Summary of findings|Sales by region|Maintenance log|Open positions|Timetable
        Statement of operations|Waiting list|Equipment on loan|Total spending by department|Weekly rota|Top ten
        Quarterly results|Operating summary|Annual review of activity|Budget against actual|Monthly report
        Northfield Trading Ltd|Volumes and values, selected years|Planning figures|FINANCIAL OVERVIEW|Key indicators""",
    table="Table",
    title_of="{} by {}|{} and {}|{} per {}|{} report: {}|List of {} for each {}",
    subtitle="As of {}|For the year {}|Period ending {}|Financial year {}|{}|January to June {}|Week of {}",
    unit_note="""(in thousands)|All amounts in USD|$ millions|Percent|(£000)|Unaudited|Figures in tonnes
        DRAFT|Confidential""",
    note="""Source: internal records.|Note: figures may not add up because of rounding.|* Estimate
        1 Excludes transfers between sites.|n/a = not available|Prepared by the finance team|Last updated 14 March 2024
        Figures for earlier years have been revised and are not comparable with those published before.""",
    lead="Note:|Notes:|Source:|Sources:|NB|*|**|(1)|(a)|1.|2|Key:",
    opening="""Please check|Remember to update|We have left out|The figures include|Do not change|Ask the office about
        This list shows|See the other tab for|Totals exclude|Someone should confirm|These are based on|Waiting for
        Thanks for sending|Compiled from|Call back about|I corrected|Only staff may edit|Exported with
        Let us know of""",
    object="""the late entries|last year's rates|all open orders|the shaded cells|any missing names|the new contract
        returns and refunds|our own estimates|the second visit|prices|your details|the total|both copies|the draft""",
    ending="""before Friday|at the end of each month|where they are known|as agreed with the board|if anything changes
        for now|by email|in the meantime|unless stated otherwise|once a year|when the audit is over and signed""",
    setting="""Version|Instrument|Firmware|Project|Client|Prepared by|Department|Reference|Mode|Format
        Device|Run|Subject
        To|From|Location|File|Method|Purpose|Approved by|Model|Time zone""",
    numeric_setting="""Sample rate|Gain|Threshold|Interest rate|Term (years)|Tax rate|Exchange rate|Channels|Offset
        Inflation|Batch size|Capacity|Deposit|Records|Total budget""",
    setting_names="Parameter/Value|Setting/Value|Field/Entry|Assumption/Input|Property/Value|Key/Value|Metric/Result",
    form_section="Applicant|Details|Assumptions|Inputs|Settings|For office use|Bill to|General information",
    income="""Sales|Service revenue|Licence fees|Grants|Interest income|Donations|Subscriptions
        Rental income|Other income""",
    cost="""Materials|Wages and salaries|Depreciation|Rent|Marketing|Insurance|Utilities|Bank charges|Freight|Bad debts
        Professional fees|Research and development|General and administrative|Interest expense|Income taxes|Other""",
    income_section="Revenue|Income|Receipts|Operating revenues|Cash inflows",
    cost_section="Cost of sales|Operating expenses|Overheads|Other charges|Expenditure|Payments",
    interim="Gross profit|Gross margin|Operating income|EBITDA|Profit before tax|Contribution",
    net="Net income|Net profit|Surplus (deficit)|Net cash flow|Profit for the year|Net result|Earnings",
    tax="VAT|Sales tax|Tax|GST|Shipping|Delivery",
    due="Total due|Total|Amount payable|Balance due|Invoice total|TOTAL",
    page="Page {} of {}|Page {} of {}|Page {}|Page: {}|{} / {}|- {} -|PAGE {}|p. {}",
    printed="Printed {}|Run date: {}|Generated on {}|Report run {}|{}",
    pivot="Sum of {}/Count of {}/Row Labels/Column Labels/Grand Total/{} Total/(All)",
)
FRENCH = _vocabulary(
    months="janv.|févr.|mars|avr.|mai|juin|juil.|août|sept.|oct.|nov.|déc.",
    decimal_comma=True,
    syllables=_SYLLABLES + " eau mont ville é ier ois lle",
    subjects="""Région = Bretagne|Normandie|Occitanie|Corse|Grand Est|Île-de-France|Pays de la Loire|Hauts-de-France;
        Secteur = Agriculture|Industrie|Construction|Commerce|Transports|Santé|Éducation|Hébergement;
        Produit/Désignation = Farine|Beurre|Cahier|Lampe de bureau|Câble|Peinture|Savon|Chaise|Tuyau|Gants|Miel;
        Ville/Commune = Lille|Nantes|Brest|Dijon|Nîmes|Saint-Étienne|Le Havre|Pau|Metz|Tours|Aix-en-Provence|Caen""",
    categories="""État = en cours|terminé|validé|annulé;
        Sexe = F|H; Priorité = haute|moyenne|basse; Type/Catégorie = Achat|Vente|Location|Prêt""",
    given="Amélie|Luc|Chloé|Yanis|Margot|Étienne|Léa|Paul|Inès|Hervé",
    family="Martin|Dubois|Lefèvre|Roux|Diallo|Petit|Le Gall|Fontaine",
    legal_form="SA|SARL|et Fils|SAS",
    person="Nom|Élève|Responsable|Salarié",
    firm="Société|Client|Fournisseur",
    place="Lieu|Site|Canton|Libellé",
    code="Code|Réf.|Matricule|N° de commande",
    index="N°|Rang",
    date="Date|Échéance|Date de début|Créé le",
    time="Heure|Durée",
    year="Année|Exercice",
    month="Mois|Période",
    flag="Actif|Payé",
    yes_no="Oui/Non|O/N",
    prose="Commentaire|Observations|Description",
    email="Courriel|E-mail",
    phone="Téléphone|Tél.",
    address="Adresse",
    rating="Avis",
    count="Nombre|Habitants|Stock|Logements|Inscrits|Effectif|Recettes|Dépenses|Prévu|Réalisé|Heures|Montant|Quantité",
    money="Montant HT|Coût|Chiffre d'affaires|Salaire|Valeur",
    price="Prix|Prix unitaire",
    product="Montant|Total HT",
    difference="Écart|Variation",
    running="Solde|Cumul",
    reading="Température|Poids|Surface|Indice|Âge|Note",
    rate="Taux|Part (%)|Évolution",
    group="Secteur public|Secteur privé|Métropole|Outre-mer|Zone rurale",
    section="Groupe|Catégorie|Zone",
    spanner="Hommes|Femmes|Importations|Exportations|Achats|Ventes",
    total="Somme|Totaux|TOTAL|Total|Ensemble|Total général",
    subtotal="Sous-total|Total",
    total_of="Total {}|Ensemble {}|Sous-total {}",
    of_which="dont {}|dont : {}",
    average="Moyenne",
    median="Médiane",
    minimum="Minimum",
    maximum="Maximum",
    namesake="Somme|Baie de Somme|Total|Total Énergies|Ensemble vocal|Max|Tous Travaux|Vivre Ensemble",
    measure="Surface totale|Revenu net|Âge moyen|Total des actifs|Azote total",
    title="Bilan annuel|Activité par secteur|Évolution des dépenses|Résultats trimestriels|Chiffres clés",
    table="Tableau",
    title_of="{} par {}|{} selon {}",
    subtitle="Situation au {}|Exercice {}|{}",
    unit_note="en milliers d'euros|(en %)|Unité : tonnes",
    note="Source : enquête annuelle.|Champ : établissements de dix salariés ou plus.|(p) Données provisoires.",
    lead="Note :|Source :|Lecture :|(1)|*",
    opening="Merci de vérifier|Les chiffres comprennent|Ne pas modifier|Nous avons exclu|Voir aussi",
    object="les retards|le nouveau tarif|toutes les commandes|les cases grises|nos estimations",
    ending="avant vendredi|à la fin du mois|si besoin|pour le moment",
    setting="Version|Appareil|Projet|Objet|Établi par|Service|Dossier",
    numeric_setting="Seuil|Taux de TVA|Durée|Capacité|Fréquence",
    setting_names="Paramètre/Valeur",
    form_section="Demandeur|Hypothèses|Renseignements",
    income="Ventes|Prestations|Subventions|Cotisations|Autres produits",
    cost="Achats|Salaires|Loyers|Amortissements|Impôts et taxes|Assurances|Charges sociales",
    income_section="Produits|Recettes",
    cost_section="Charges|Charges d'exploitation|Frais généraux",
    interim="Marge brute|Résultat d'exploitation|Valeur ajoutée",
    net="Résultat net|Solde|Bénéfice",
    tax="TVA|Frais de port",
    due="Total TTC|Net à payer",
    page="Page {} sur {}|Page {}|{}/{}",
    printed="Édité le {}|Imprimé le {}",
    pivot="Somme de {}/Nombre de {}/Étiquettes de lignes/Étiquettes de colonnes/Total général/Total {}/(Tous)",
)
GERMAN = _vocabulary(
    months="Jan|Feb|Mär|Apr|Mai|Jun|Jul|Aug|Sep|Okt|Nov|Dez",
    decimal_comma=True,
    syllables=_SYLLABLES + " berg hau sen dorf ung sch mü bach",
    subjects="""Land = Bayern|Berlin|Bremen|Hamburg|Hessen|Saarland|Sachsen|Thüringen|Niedersachsen|Brandenburg;
        Kostenart = Löhne|Miete|Reisen|Energie|Wartung|Versicherung|Fortbildung|Werbung;
        Artikel/Bezeichnung = Schraube M6|Mehl|Druckerpapier|Kabel|Leiter|Farbe|Handschuhe|Ventil|Stuhl|Öl;
        Stadt/Ort = Köln|Ulm|Kiel|Jena|Bad Tölz|Mainz|Graz|Bern|Frankfurt am Main|Lübeck|Trier|Essen""",
    categories="""Status = offen|erledigt|geprüft|storniert;
        Geschlecht = m|w|d; Priorität = hoch|mittel|niedrig; Art/Typ = Kauf|Miete|Gutschrift|Lastschrift""",
    given="Jörg|Anke|Lukas|Mia|Uwe|Heike|Finn|Sabine|Emre|Lena",
    family="Müller|Schmidt|Weiß|Koch|Neumann|Schröder|Wolf|Hartmann",
    legal_form="GmbH|AG|KG|e.V.",
    person="Name|Mitarbeiter|Ansprechpartner",
    firm="Firma|Kunde|Lieferant",
    place="Standort|Gemeinde|Kreis|Filiale",
    code="Kennung|Artikelnr.|Beleg|Konto",
    index="Nr.|Lfd. Nr.|Pos.",
    date="Datum|Fällig am|Beginn|Wertstellung",
    time="Uhrzeit|Dauer",
    year="Jahr",
    month="Monat|Zeitraum",
    flag="Aktiv|Bezahlt",
    yes_no="ja/nein|J/N",
    prose="Bemerkung|Beschreibung|Hinweis",
    email="E-Mail",
    phone="Telefon",
    address="Anschrift|Straße",
    rating="Bewertung",
    count="Einwohner|Bestand|Stück|Beschäftigte|Fälle|Anzahl|Umsatz|Kosten|Plan|Ist|Stunden|Menge|Aufträge",
    money="Wert|Ausgaben|Einnahmen|Gehalt|Netto",
    price="Preis|Einzelpreis",
    product="Gesamtpreis|Wert",
    difference="Abweichung|Differenz",
    running="Saldo|Kumuliert",
    reading="Temperatur|Gewicht|Fläche|Index|Alter|Druck",
    rate="Anteil|Quote|Veränderung in %",
    group="Inland|Ausland|Einzelhandel|Großhandel|Öffentlicher Bereich",
    section="Gruppe|Bereich|Gebiet",
    spanner="Einfuhr|Ausfuhr|Männer|Frauen|Vorjahr|Berichtsjahr",
    total="Gesamtsumme|Summe:|Insgesamt|Summe|Gesamt",
    subtotal="Zusammen|Insgesamt",
    total_of="Summe {}|{} gesamt|{} zusammen",
    of_which="darunter {}|dar.: {}",
    average="Durchschnitt|Mittelwert",
    median="Median",
    minimum="Minimum",
    maximum="Maximum",
    namesake="Max|Max Bauer|Total Tankstelle|Alle Wetter GmbH|Zusammen e.V.|Summa|Gesamt Bau AG",
    measure="Fläche insgesamt|Stickstoff gesamt|Alter im Durchschnitt|Gewicht gesamt",
    title="Jahresübersicht|Umsatz und Kosten|Ergebnisse nach Bereichen|Monatsbericht|Kennzahlen im Vergleich",
    table="Tabelle",
    title_of="{} nach {}|{} und {}",
    subtitle="Stand: {}|Geschäftsjahr {}|{}",
    unit_note="in 1 000 Euro|(in Prozent)|Angaben in Tonnen",
    note="Quelle: eigene Erhebung.|1) Ohne Umbuchungen.|Abweichungen in den Summen durch Runden der Zahlen.",
    lead="Hinweis:|Quelle:|Anmerkung:|1)|*",
    opening="Bitte prüfen Sie|Die Zahlen enthalten|Wir ergänzen|Nicht erfasst sind|Siehe auch",
    object="die Nachträge|alle offenen Posten|die neuen Preise|eigene Schätzungen",
    ending="bis Freitag|am Ende des Monats|bei Bedarf|wie besprochen",
    setting="Version|Gerät|Projekt|Betreff|Erstellt von|Abteilung|Aktenzeichen",
    numeric_setting="Grenzwert|Zinssatz|Laufzeit|Messrate|Kapazität",
    setting_names="Parameter/Wert",
    form_section="Antragsteller|Annahmen|Stammdaten",
    income="Umsatzerlöse|Zuschüsse|Beiträge|Zinserträge|Sonstige Erträge",
    cost="Material|Personal|Miete|Abschreibungen|Steuern|Versicherungen|Zinsen",
    income_section="Erträge|Einnahmen",
    cost_section="Aufwendungen|Betriebskosten|Gemeinkosten",
    interim="Rohertrag|Betriebsergebnis|Ergebnis vor Steuern",
    net="Jahresüberschuss|Saldo|Gewinn",
    tax="MwSt.|Versand",
    due="Rechnungsbetrag|Gesamt",
    page="Seite {} von {}|Seite {}|Blatt {}",
    printed="Gedruckt am {}|Druckdatum: {}",
    pivot="Summe von {}/Anzahl von {}/Zeilenbeschriftungen/Spaltenbeschriftungen/Gesamtergebnis/{} Ergebnis/(Alle)",
)
SPANISH = _vocabulary(
    months="enero|febrero|marzo|abril|mayo|junio|julio|agosto|septiembre|octubre|noviembre|diciembre",
    decimal_comma=True,
    syllables=_SYLLABLES + " ción illo ez ña dad rí",
    subjects="""Provincia = Álava|Burgos|Cádiz|Cuenca|Girona|Huelva|La Rioja|León|Lugo|Málaga|Soria|Teruel;
        Producto/Concepto = Aceite|Arroz|Cuaderno|Silla|Pintura blanca|Jabón|Tornillos|Café|Azúcar|Lámpara""",
    categories="""Estado = abierto|cerrado|pendiente|en curso;
        Sexo = H|M; Prioridad = alta|media|baja; Tipo = Compra|Venta|Alquiler""",
    given="José|Lucía|Mateo|Carmen|Iñigo|Sofía|Raúl|Pilar",
    family="García|Pérez|Muñoz|Ortega|de la Cruz|Ramos|Vidal",
    legal_form="S.A.|S.L.|y Cía.",
    person="Nombre|Alumno|Responsable",
    firm="Empresa|Cliente|Proveedor",
    place="Municipio|Centro|Sede",
    code="Código|Clave|Factura",
    index="Nº|Orden",
    date="Fecha|Vencimiento|Fecha de alta",
    time="Hora|Duración",
    year="Año",
    month="Mes|Periodo",
    flag="Activo|Pagado",
    yes_no="Sí/No|S/N",
    prose="Observaciones|Descripción",
    email="Correo",
    phone="Teléfono",
    address="Dirección",
    rating="Valoración",
    count="Cantidad|Unidades|Personas|Pedidos|Horas|Número de casos|Existencias|Viviendas",
    money="Importe|Coste|Ingresos|Gastos|Valor",
    price="Precio|Precio unitario",
    product="Importe|Total",
    difference="Diferencia|Variación",
    running="Saldo|Acumulado",
    reading="Temperatura|Peso|Superficie|Índice|Edad",
    rate="Tasa|Porcentaje|% del total",
    group="Nacional|Extranjero|Zona norte|Zona sur|Sector público|Sector privado|Servicios",
    section="Grupo|Categoría|Zona",
    spanner="Hombres|Mujeres|Previsto|Real|Compras|Ventas",
    total="Total|Suma|Total general|TOTAL",
    subtotal="Subtotal|Total",
    total_of="Total {}|Subtotal {}",
    of_which="de ellos: {}",
    average="Promedio|Media",
    median="Mediana",
    minimum="Mínimo",
    maximum="Máximo",
    namesake="Todos Santos|Suma Seguros|Media Luna|Total Hogar|Max|Suma",
    measure="Superficie total|Edad media|Peso total|Renta media",
    title="Informe anual|Resumen de ventas|Listado de personal|Presupuesto|Principales resultados",
    table="Cuadro",
    title_of="{} por {}|{} según {}",
    subtitle="Datos a {}|Ejercicio {}|{}",
    unit_note="(miles de euros)|Unidades: porcentaje",
    note="Fuente: elaboración propia.|Nota: cifras redondeadas.|(p) Datos provisionales.",
    lead="Nota:|Fuente:|(1)|*",
    opening="Por favor revise|Las cifras incluyen|No modificar|Hemos excluido",
    object="los pedidos abiertos|la nueva tarifa|las celdas grises|las devoluciones",
    ending="antes del viernes|a fin de mes|si es necesario",
    setting="Versión|Equipo|Proyecto|Asunto|Elaborado por|Expediente",
    numeric_setting="Umbral|Tipo de interés|Plazo|Capacidad",
    setting_names="Parámetro/Valor",
    form_section="Solicitante|Supuestos|Datos generales",
    income="Ventas|Servicios|Subvenciones|Cuotas|Otros ingresos",
    cost="Compras|Sueldos|Alquileres|Amortización|Impuestos|Seguros",
    income_section="Ingresos",
    cost_section="Gastos|Costes directos|Gastos generales",
    interim="Margen bruto|Resultado de explotación",
    net="Resultado neto|Beneficio|Saldo",
    tax="IVA|Envío",
    due="Total a pagar|Total factura",
    page="Página {} de {}|Pág. {}",
    printed="Impreso el {}|Emitido: {}",
    pivot="Suma de {}/Cuenta de {}/Etiquetas de fila/Etiquetas de columna/Total general/Total {}/(Todas)",
)
JAPANESE = _vocabulary(
    months="1月|2月|3月|4月|5月|6月|7月|8月|9月|10月|11月|12月",
    space="",
    syllables="山 川 田 中 本 大 小 新 東 西 原 野 井 松 石 島 金 水 花 光 安 平 和 海 カ ラ ト ミ ン ス",
    subjects="""地域 = 北海道|東北|関東|中部|近畿|中国|四国|九州|沖縄;
        費目 = 人件費|家賃|旅費|光熱費|通信費|広告費|消耗品費;
        商品/品目 = 鉛筆|コピー用紙|机|椅子|電池|緑茶|米|洗剤|タオル|時計;
        城市/地区 = 北京|上海|广州|成都|武汉|西安|南京|杭州|天津|重庆""",
    categories="""状況 = 対応中|完了|承認済|保留;
        性別 = 男|女; 区分 = 新規|継続|解約; 类型 = 采购|销售|退货""",
    given="太郎|花子|健|美咲|翔|陽子|伟|芳",
    family="佐藤|鈴木|高橋|渡辺|小林|王|李|张",
    legal_form="株式会社|工業|商事|有限公司",
    person="氏名|担当者|姓名",
    firm="会社名|取引先|客户",
    place="市町村|店舗|名称",
    code="コード|管理番号|编号",
    index="番号|No.|序号",
    date="日付|納期|日期",
    time="時刻|时间",
    year="年度|年",
    month="月|期間",
    flag="有効|確認",
    yes_no="○/×|有/無|是/否",
    prose="備考|内容|说明",
    email="メール",
    phone="電話番号",
    address="住所",
    rating="評価",
    count="人口|世帯数|在庫|人数|件数|売上高|費用|予算|実績|数量|金額|時間",
    money="支出|収入|給与|销售额",
    price="単価|价格",
    product="金額",
    difference="増減|差額",
    running="残高|累計",
    reading="気温|重量|面積|指数|年齢",
    rate="割合|前年比|構成比",
    group="国内|海外|小売|卸売|公共部門",
    section="分類|部門",
    spanner="輸入|輸出|男|女|前年度|今年度",
    total="総計|合计|总计|合計|総数|計",
    subtotal="小計|合計",
    total_of="{}計|{}合計|{} 小計",
    of_which="うち{}",
    average="平均",
    median="中央値",
    minimum="最小",
    maximum="最大",
    namesake="合計堂|平均台|総計社|小計商店",
    measure="合計特殊出生率|平均気温|平均年齢",
    title="年間売上集計|地域別の実績|月次報告|予算と実績の比較",
    table="表",
    title_of="{}別{}|{}と{}",
    subtitle="{}現在|{}",
    unit_note="（単位：千円）|単位：人|单位：万元",
    note="資料：社内集計|注：四捨五入のため、合計が一致しないことがある。|※ 推計値を含む。",
    lead="注：|資料：|※|备注：",
    opening="この表は|数値は|担当者が|一部の項目は",
    object="速報値を|前年の実績を|返品分を",
    ending="含みます|確認してください|除いています",
    setting="件名|機器|作成者|部署|版|宛先",
    numeric_setting="税率|しきい値|定員|測定間隔",
    setting_names="項目/値",
    form_section="申請者|前提条件",
    income="売上高|受取利息|補助金|雑収入",
    cost="仕入|人件費|地代家賃|減価償却費|租税公課",
    income_section="収入の部|収益",
    cost_section="支出の部|販売費|一般管理費",
    interim="売上総利益|営業利益",
    net="当期純利益|収支差額",
    tax="消費税|送料",
    due="合計|ご請求額",
    page="{} / {} ページ|{}頁|第{}页 共{}页",
    printed="出力日：{}|打印时间：{}",
    pivot="合計 : {}/個数 : {}/行ラベル/列ラベル/総計/{} 集計/(すべて)",
)
VOCABULARIES = (*[ENGLISH] * 14, FRENCH, FRENCH, GERMAN, GERMAN, SPANISH, JAPANESE)

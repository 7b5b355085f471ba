"""Nouns that name a kind of thing, as a column's name does, rather than a thing, as its values do."""

# In lower case. A plural that only adds an "s" need not be listed.
_NOUNS = """
abbreviation access account action activity actor actual address adjustment age agency agent airline airport allowance
alias amount animal answer applicant application approval approver area arrival article artist asset assignee
assignment attendance attendee attribute author availability bank barcode basis batch beneficiary bid bin birth birthday
block book booking borrower branch brand breed broker budget building business buyer cabin calorie campaign campus
candidate capacity capital caption card carrier case category cause centre center certificate channel chapter charge
child city claim class classification client club coach code collection color colour column comment commission
commodity company completion component concentration condition constituency consultant consumption contact container
content continent contract contractor cost count counterparty country county course cover credit creditor criterion crop
currency customer date day deadline deal debit debtor default definition degree delivery demand density department
departure deposit depot dept depth desc description designation destination detail device diagnosis diameter dimension
direction director discount dish distance district division doctor document domain donor dosage dose driver drug due
duration edition effort element elevation email employee employer end entity entry equipment estimate event example
expense expiry explanation ext extension facility factor family fare fax feature fee field file filename finding firm
flag flavour flight floor flow folder forecast format formula frequency fuel function fund gender gene genre goal grade
group guest habitat heading height holder host hotel hour id identifier impact index indicator industry ingredient
initial institution instructor instrument interest interval inventory invoice issue issuer item job key keyword kind
label language lat latitude leader lecturer length lesson level licence license limit line link locality location lon
longitude lot machine maker manager manufacturer mark market mass material meal meaning measure measurement member memo
menu message meter method metric milestone mobile mode model module month municipality name nation nationality nickname
number object objective occupation office officer operation operator option order organisation organiser organization
organizer origin outcome output owner pack package page parameter parent parish part participant partner party passenger
path patient payee payer payment percentage period permit person phase phone pipeline place plan plant platform player
plot point policy population port position postcode pressure price principal priority problem process producer product
profession program programme progress project property provider province publisher purpose qty qualification quantity
quarter query question range rank rate rating ratio reading reason receipt recipe recipient record ref reference region
registration relation relationship remark rep representative request requester requirement resolution resource response
responsibility responsible result revenue reviewer revision risk role room round route rule salary sale sample scale
scenario schedule school scope score season seat section sector segment seller semester sender sensor sequence serial
series server service session setting severity sex shape share shelf shift ship shipper shop signature site size skill
sku slot speaker specialty species specification speed sponsor sport staff stage standard start state station
step stock store street strength student style subcategory subject supervisor supplier surname symbol system tag target
task tax teacher team technician tel telephone temp temperature tenant term territory test theme ticker ticket tier time
timestamp title tool topic town track trade trader trainer transaction treatment trip tutor type unit url usage user
username value variable variant variety vehicle vendor venue version vessel village visit visitor voltage volume
volunteer wage ward warehouse website week weight width winner worker year zip zone
activities businesses categories cities companies countries properties quantities status
adresse catégorie client commande commentaire commune coût département désignation durée état fournisseur libellé lieu
magasin matricule montant nom numéro objet pays poids prénom prix produit quantité référence région responsable secteur
société statut téléphone titre ville
abteilung anzahl art artikel bemerkung beschreibung betrag bezeichnung datum einheit firma gewicht kategorie konto
kosten kunde land lieferant menge mitarbeiter nachname nummer ort plz preis produkt stadt straße telefon titel vorname
apellido cantidad categoría ciudad cliente concepto cuenta departamento descripción dirección empresa estado importe
municipio nombre número observaciones precio producto proveedor provincia teléfono tipo título unidad
cidade cognome descrição descrizione endereço importo indirizzo nome prezzo preço quantidade quantità
"""
FIELD_NAMES = frozenset(_NOUNS.split())

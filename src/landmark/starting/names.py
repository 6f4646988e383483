"""What exports call their columns, likeliest first. Names are in lower case, without spaces or punctuation."""

from itertools import product


def _joined(*parts: str) -> list[str]:
    """Every way to take a word from each part. A `-` stands for no word."""
    return ["".join(words).replace("-", "") for words in product(*map(str.split, parts))]


_ID = "id no nr num number key ref code uuid"
_WHEN = "at date on time datetime timestamp atutc dateutc"

CUSTOMER_ID = [
    *_joined("customer cust client buyer member household shopper user subscriber account contact", _ID),
    *_joined("customerunique kunden cliente", "id nr nummer"),
]
EMAIL = _joined("customer buyer billing user contact -", "email emailaddress")
CUSTOMER_NAME = _joined("customer client buyer kunde cliente user", "- name")
ORDER = [
    *_joined("order salesorder invoice receipt basket transaction checkout purchase", f"{_ID} name -"),
    *_joined("bestell rechnungs", "nr nummer"),
]
ITEM = [
    *_joined("- product item lineitem variant", "sku"),
    *_joined("product item stock article", f"{_ID} -"),
    "productname",
    "itemname",
]
CATEGORY = [*_joined("- product item", "category categoryname"), "producttype", "department"]
QUANTITY = [*_joined("- item order lineitem", "quantity qty"), "quantityordered", "units", "menge"]
AMOUNT = [
    *_joined("line item lineitem net", "total amount value sales revenue"),
    *_joined("- sales sale purchase transaction dollar order payment", "amount value"),
    *("sales", "revenue", "spend", "betrag", "umsatz"),
    *_joined("- order grand invoice", "total totalprice totalamount totalpaid subtotal"),
    *_joined("gross total amount", "sales revenue spend value paid"),
    *("net", "netto", "gross", "brutto"),
]
PRICE = [*_joined("unit item product lineitem sale -", "price"), "priceeach", "priceperunit", "preis"]
TYPE = [
    "eventtype",
    "eventname",
    "event",
    "action",
    *_joined("transaction order document row -", "type"),
    "kind",
]
STATUS = _joined("financial payment order transaction -", "status state")
NOT_REAL = _joined("- is", "test testorder deleted void voided")
IS_CANCELLED = _joined("- is", "cancelled canceled storniert")
REFUND_TIME = _joined("refunded refund returned return", _WHEN)
CANCEL_TIME = _joined("cancelled canceled cancellation cancel", _WHEN)
REFUND_AMOUNT = [*_joined("refunded refund", "amount total value"), "amountrefunded"]

SUBSCRIPTION_ID = [*_joined("subscription contract membership", _ID), "id"]
STARTED = [*_joined("start started subscriptionstart", f"{_WHEN} -"), *_joined("created", f"{_WHEN} utc -")]
ENDED = _joined("ended end churned churn subscriptionend", _WHEN)

# The words of a time's name that say it is the order's own, likeliest first, and those that say it is not.
OF_THE_ORDER = [
    "order|invoice|purchase|transaction|sale|placed|checkout|event|bestell",
    "creat",
    "date|time|datum|paid|process|day",
]
OF_SOMETHING_ELSE = (
    "ship|deliver|fulfil|updat|modif|birth|dob|sign|regist|join|since|cancel|refund|return|due|expir|load|sync|export"
    "|first|last|customer|account|user|available"
)

# Values of a type or a status.
BOUGHT = "(placed |completed )?(order|purchase|sale|transaction|invoice|payment|charge|buy)(s|d|ed)?( completed| placed)?|bought"
UNDONE = "(order )?(refund|return|chargeback|credit note|credit memo|cancellation)(s|ed)?( order)?"
_OF = "(wc |order |payment |card |checkout |auto )?"
CANCELLED = f"{_OF}(cancell?ed|storniert|storno|annulée?|cancelad[oa]|annullato|geannuleerd)( by .+)?"
UNPAID = (
    f"{_OF}(void|voided|failed|declined|rejected|expired|abandoned|draft|test|fraud|trash|deleted|unavailable"
    "|fehlgeschlagen|abgelehnt)( by .+)?"
)

# By these a header is told from a title above it.
ALL = [
    *CUSTOMER_ID,
    *EMAIL,
    *ORDER,
    *ITEM,
    *QUANTITY,
    *AMOUNT,
    *PRICE,
    *STATUS,
    *STARTED,
    "date",
    *_joined("order invoice", _WHEN),
]

"""The names of months and weekdays."""

# English, German, French, Spanish, Italian, Portuguese, Dutch, Nordic, Polish, Russian, Turkish.
MONTH_NAMES = (
    "jan january januar jänner janvier janv enero ene gennaio janeiro januari stycznia января ocak",
    "feb february februar février févr febrero febbraio fevereiro februari lutego февраля şubat",
    "mar march märz mär mars marzo março maart marts marca марта mart",
    "apr april avril avr abril abr aprile kwietnia апреля nisan",
    "may may mai mayo maggio maio mei maj maja мая mayıs",
    "jun june juni juin junio giugno junho czerwca июня haziran",
    "jul july juli juillet juil julio luglio julho lipca июля temmuz",
    "aug august août agosto augustus augusti sierpnia августа ağustos",
    "sep september sept septembre septiembre settembre setembro września сентября eylül",
    "oct october oktober okt octobre octubre ottobre outubro października октября ekim",
    "nov november novembre noviembre novembro listopada ноября kasım",
    "dec december dezember dez décembre déc diciembre dic dicembre dezembro desember grudnia"
    " декабря aralık",
)
ENGLISH_MONTHS = tuple(names.split()[1] for names in MONTH_NAMES)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DATE_WORDS = frozenset(word for name in (*ENGLISH_MONTHS, *_WEEKDAYS) for word in (name, name[:3]))

"""Invented tables like those that people keep at work. The public data is nearly all sport and politics."""

import math
from collections.abc import Callable
from datetime import date, timedelta
from itertools import accumulate, pairwise
from random import Random

from engine.lexicon.times import MONTH_NAMES
from engine.tables.layout.sheets import table_from_rows
from engine.tables.table import Table

_LABELS = (
    "name,product,employee,city,country,customer,supplier,branch,school,hospital,project,book,film,vehicle,model,plant,"
    "river,mountain,hotel,restaurant,course,student,patient,campaign,warehouse,farm,museum,airline,app,fund,dish,trail,"
    "title,item,company,store,office,clinic,library,park,lake,building,athlete,author,driver,machine,server,recipe"
).split(",")
_CATEGORIES = (
    "category,department,country,state,type,status,colour,brand,owner,sector,genre,species,sex,grade,channel,priority,"
    "region,city,team,venue,supplier,author,director,manufacturer,publisher,location,office,difficulty,level,"
    "manager,continent,material,cuisine,segment,district,language,division,shift,payment method,plan,origin,zone,group"
).split(",")
_MEASURES = (
    "price,cost,fee,rent,salary,profit,sales,income,budget,turnover,height,weight,age,length,distance,speed,area,size,"
    "capacity,population,depth,temperature,rainfall,rating,score,visitors,passengers,views,orders,employees,beds,pages,"
    "calories,hours,units sold,quantity,stock,downloads,complaints,students,rooms,elevation,width,mass,volume,discount,"
    "revenue,staff,attendance,goals,points,wins,losses,votes,loans,power,delay,runtime,spend,defects,sunshine,density,"
    "growth,share,duration,expenses,clicks,errors,yield,amount,balance,tax,members,tickets,unit price,net income,wage"
).split(",")
_QUALIFIERS = "total,average,annual,monthly,net,max,base,daily,online,repair,delivery,battery,engine,shipping".split(
    ","
)
_UNITS = {"height": "cm", "weight": "kg", "length": "mm", "distance": "km", "mass": "g", "rainfall": "mm", "area": "ha"}
_TIMES = (
    "date,year,founded,hired,released,launched,joined,built,published,started,created,born,"
    "start date,due date,established,completed"
).split(",")
_IDENTIFIERS = ("id", "no.", "code", "order id", "number", "#", "index")
_SYLLABLES = "ka lo mi ra ten vu sor bel an dri fen gal hu jo nor pel qui ros tam wil".split()


def invent_table(random: Random) -> Table:
    rows = random.choice((4, 5, 6, 6, 7, 8, 10, 12, 15, 25, 60, 120))
    columns: dict[str, list[str]] = {}

    def add(name: str, cell: Callable[[], object]) -> None:
        columns[name] = [str(cell()) for _ in range(rows)]

    for name in random.sample(_CATEGORIES, random.choice((0, 1, 1, 2, 3))):
        kinds = [_word(random) for _ in range(random.randint(2, max(2, min(8, rows // 2))))]
        columns[name] = random.choices(kinds, [random.random() ** 2 + 0.1 for _ in kinds], k=rows)
    for name in random.sample(_MEASURES, random.choice((1, 2, 2, 3, 4, 7))):
        name = name if random.random() < 0.8 else f"{random.choice(_QUALIFIERS)} {name}"
        header = f"{name} ({_UNITS[name]})" if name in _UNITS and random.random() < 0.5 else name
        add(header, _measure(name, random))
    for name in random.sample(_TIMES, random.choice((0, 1, 1, 1, 2))):
        in_years = name == "year" or ("date" not in name and random.random() < 0.4)
        add(name, _time(in_years, random))
    names = random.sample(list(columns), len(columns))
    if not any(name in columns for name in _TIMES) and random.random() < 0.4:
        names.insert(0, period := random.choice(("year", "year", "date", "month", "week")))
        columns[period] = _series(period, rows, random)
    elif random.random() < (0.9 if rows < 50 else 0.3):
        names.insert(
            0 if random.random() < 0.85 else 1, label := random.choice([n for n in _LABELS if n not in columns])
        )
        add(label, lambda: _word(random) + (f" {_word(random)}" if random.random() < 0.4 else ""))
    if random.random() < 0.3:
        names.insert(0, identifier := random.choice(_IDENTIFIERS))
        first = random.choice((0, 1, 1, 100, 5001))
        columns[identifier] = [str(first + row) for row in range(rows)]
    spell = random.choice(
        (
            str.capitalize,
            str.capitalize,
            str.title,
            lambda name: name.replace(" ", "_").replace("(", "").replace(")", ""),
        )
    )
    title = f"{_word(random)} {random.choice(('report', 'survey', 'list', 'figures'))}" if random.random() < 0.4 else ""
    return table_from_rows(
        [spell(name) for name in names], list(zip(*(columns[name] for name in names), strict=True)), title
    )


def invent_report_table(random: Random) -> Table:
    """One of the shapes that analysts keep: a series, a grid, years as columns, transactions, results or lists."""
    shapes = {_grid: 5, _grid_in_headers: 2, _transactions: 2.5, _results: 3, _offices: 2, _standings: 6}
    shapes |= {_career: 2.5, _winners: 2, _episodes: 4, _survey: 0.6, _members: 3, _hosts: 2, _opponents: 1}
    shapes |= {_race: 3, _nominations: 1, _sides: 3.5, _works: 2}
    shape = random.choices(list(shapes), list(shapes.values()))[0]
    header, rows = shape(random)
    return (
        table_from_rows(header, [list(map(str, row)) for row in rows], "")
        if random.random() < 0.8
        else invent_table(random)
    )


Made = tuple[list[str], list[list[object]]]


def _grid(random: Random) -> Made:
    """With one member, it is a series."""
    period = random.choice(("year", "year", "year", "date", "month", "quarter", "season"))
    times = _periods(period, random.choice((2, 3, 5, 6, 8, 12, 20)), random)
    members, names = [_word(random) for _ in range(random.choice((1, 1, 1, 2, 3, 5, 8)))], _measure_names(random)
    courses = {member: [_course(name, len(times), random) for name in names] for member in members}
    rows: list[list[object]] = [
        [time, member, *(own[at] for own in courses[member])] for member in members for at, time in enumerate(times)
    ]
    header = [period, random.choice([*_CATEGORIES, *_LABELS]), *names]
    return (header, rows) if members[1:] else ([period, *names], [[row[0], *row[2:]] for row in rows])


def _grid_in_headers(random: Random) -> Made:
    years, name = _periods("year", random.choice((2, 3, 5, 8)), random), _measure_names(random)[0]
    spelt = random.choice(("{year}", "{name} {year}", "{name}, {year}"))
    header = [random.choice(_LABELS), *(spelt.format(name=name, year=year) for year in years)]
    return header, [[_word(random), *_course(name, len(years), random)] for _ in range(random.randint(3, 12))]


def _transactions(random: Random) -> Made:
    kinds = {name: [_word(random) for _ in range(random.randint(2, 9))] for name in random.sample(_CATEGORIES, 2)}
    start, days = date(2010, 1, 1) + timedelta(random.randrange(4000)), random.choice((100, 360, 1500))
    figures = {name: _measure(name, random) for name in _measure_names(random)}
    rows: list[list[object]] = [
        [5000 + 3 * row, start + timedelta(random.randrange(days))]
        + [own[int(len(own) * random.random() ** 2)] for own in kinds.values()]
        + [figure() for figure in figures.values()]
        for row in range(random.choice((45, 60, 80)))
    ]
    return [f"{random.choice(('order', 'invoice', 'visit', 'claim'))} id", "date", *kinds, *figures], rows


def _results(random: Random) -> Made:
    days, luck, crowd = (
        _periods("date", random.randint(6, 16), random),
        random.choice((0, 0, 1, 3, 12)),
        _measure("attendance", random),
    )
    scores = [(random.randint(0, 9) + luck, random.randint(0, 9)) for _ in days]
    if random.random() < 0.3:
        rows: list[list[object]] = [[_word(random), f"{a}–{b}", _word(random), crowd()] for a, b in scores]
        return ["Home team", "Score", "Away team", "Attendance"], rows
    has_letters = random.random() < 0.7
    results = [f"{'W ' if a > b else 'L ' if a < b else 'D '}" * has_letters + f"{a}–{b}" for a, b in scores]
    header = ["Date", "Opponent", "Result", "Attendance"]
    rows = [[day, _word(random), result, crowd()] for day, result in zip(days, results, strict=True)]
    if random.random() < 0.5:
        return header, rows
    wins = accumulate(int(a > b) for a, b in scores)
    return [*header, "Record"], [[*rows[at], f"{won}–{at + 1 - won}"] for at, won in enumerate(wins)]


def _offices(random: Random) -> Made:
    years = sorted(random.sample(range(1850, 2020), random.randint(5, 12)))
    ends = (("Took office", "Left office"), ("Term start", "Term end"), ("From", "To"), ("Opened", "Closed"))
    header = ["Name", *random.choice(ends), "Born"]
    spelt = str if random.random() < 0.5 else lambda year: f"{year % 27 + 1} March {year}"
    rows: list[list[object]] = [
        [_word(random), spelt(start), spelt(end), start - random.randint(30, 60)] for start, end in pairwise(years)
    ]
    if random.random() < 0.5:
        rows.append([rows[1][0], rows[-1][2], "Incumbent", rows[1][3]])
    return header, rows


def _standings(random: Random) -> Made:
    place = random.choice(("Pos", "Place", "Rank", "Rank", "Pick", "Overall pick", "Chart position", "World ranking"))
    name = random.choice(("Player", "Driver", "Nation", "Team", "Name", "Song"))
    counted = ("Goals", "Wins", "Gold medals", "Medals", "Points", "Goals scored", "Votes", "Visitors", "Students")
    count, first = random.randint(7, 20), 1 if " " not in place and place != "Pick" else random.randint(1, 40)
    places, most = [first + at * (1 + (first > 1)) for at in range(count)], random.choice((3, 30, 30))
    figures = [max(0, random.randint(-most // 2, most)) for _ in places]
    if random.random() < 0.15:
        return [name, _word(random).lower()], [[_word(random), random.randint(10, 999) / 10] for _ in places]
    groups = [_word(random) for _ in range(random.randint(2, 6))]
    header = [place, name, random.choice(("Country", "Club", "College", "City")), *random.sample(counted, 2)]
    return header, [
        [own, _word(random), groups[int(len(groups) * random.random() ** 2)], figure, figure**2 + random.randint(5, 40)]
        for own, figure in zip(places, figures, strict=True)
    ]


def _survey(random: Random) -> Made:
    questions = [f"{random.choice(('Do you like', 'How often do you use'))} {_word(random)}?" for _ in range(3)]
    answers = random.choice((("Yes", "No"), ("Often", "Sometimes", "Never")))
    return ["id", *questions], [[700 + row, *random.choices(answers, k=3)] for row in range(random.randint(25, 60))]


def _career(random: Random) -> Made:
    years = sorted(random.choices(range(1980, 2020), k=random.randint(5, 12)))
    places = random.choices(("1st", "2nd", "3rd", "5th", "8th", "14th"), (4, 1, 1, 1, 1, 1), k=len(years))
    if random.random() < 0.45:
        header = ["Season", random.choice(("Position", "League position", "Place", "World ranking", "Goals", "Wins"))]
        return header, [[year, random.randint(1, 6)] for year in _periods("season", len(years), random)]
    header = ["Year", random.choice(("Competition", "Tournament")), "Venue", random.choice(("Position", "Result"))]
    return header, [[year, _word(random), _word(random), place] for year, place in zip(years, places, strict=True)]


def _episodes(random: Random) -> Made:
    days, names = _periods("date", random.randint(6, 24), random), [_word(random) for _ in range(4)]
    header = random.choice(
        (
            ["Title", "Directed by", "Original air date"],
            ["Episode", "Written by", "Air date"],
            ["Name", "Department", random.choice(("Joined", "Retired", "Arrived", "Died"))],
            ["Film", "Director", "Year"],
        )
    )
    if random.random() < 0.4:
        names += [f"{names[0]} & {own}" for own in names[1:]]
        header[1] = random.choice((header[1], header[1], "Genre", "Platform", "Presenter"))
    times = sorted(random.choices(range(2001, 2008), k=len(days))) if header[-1] == "Year" else days
    return header, [[f"{_word(random)} {_word(random)}", random.choice(names), time] for time in times]


def _winners(random: Random) -> Made:
    names = [_word(random) for _ in range(random.randint(2, 7))]
    names += [f"{names[0]} / {names[1]}"] * (random.random() < 0.2)
    period = random.choice(("year", "year", "season", "date"))
    winner = random.choice(("Winner", "Champion", "Men's winner", "Winning team", "Gold medalist", "Winning driver"))
    times = _periods(period, random.randint(6, 20), random)
    return [period, winner, "Location"], [[time, random.choice(names), _word(random)] for time in times]


def _members(random: Random) -> Made:
    rows = range(random.randint(6, 14))
    if random.random() < 0.2:
        header = ["Team", *random.choice((("Outgoing manager", "Replaced by"), ("Vacator", "Successor")))]
        return header, [[f"{_word(random)} {_word(random)}" for _ in header] for _ in rows]
    places = [_word(random) for _ in range(random.choice((1, 3, 5)))]
    noun = random.choice(("Candidate", "Player", "Employee", "Member", "School", "Film"))
    header = [noun, "Gender", random.choice(("Country", "City", "Language", "Venue", "Director", "Type", "League"))]
    return header, [[_word(random), random.choice(("Male", "Female")), random.choice(places)] for _ in rows]


def _hosts(random: Random) -> Made:
    period = random.choice(("year", "year", "season", "date"))
    header = [period, *random.sample(("Venue", "Coach", "Host city", "Runner-up", "League", "Engine", "Opponent"), 2)]
    names = [[_word(random) for _ in range(random.choice((1, 3, 5, 9)))] for _ in range(2)]
    return header, [[time, *map(random.choice, names)] for time in _periods(period, random.randint(6, 15), random)]


def _opponents(random: Random) -> Made:
    records = [(random.randint(0, 20), random.randint(0, 20)) for _ in range(random.randint(4, 12))]
    return ["Opponent", "Played", "Won", "Lost"], [[_word(random), won + lost, won, lost] for won, lost in records]


def _race(random: Random) -> Made:
    count, laps, makes = random.randint(8, 20), random.randint(20, 80), [_word(random) for _ in range(4)]
    header = ["Pos", random.choice(("Driver", "Rider")), "Manufacturer", "Laps", "Grid", "Points"]
    return header, [
        [at + 1, _word(random), random.choice(makes), laps - at // 4, start + 1, max(0, 6 - at) ** 2]
        for at, start in enumerate(random.sample(range(count), count))
    ]


def _nominations(random: Random) -> Made:
    years, awards = sorted(random.choices(range(1990, 2020), k=random.randint(6, 14))), [_word(random) for _ in "abc"]
    rows = [[year, random.choice(awards), _word(random), random.choice(("Won", "Nominated"))] for year in years]
    return ["Year", "Award", "Category", "Result"], [list(row) for row in rows]


def _sides(random: Random) -> Made:
    sides = random.choice((("Male", "Female"), ("Urban", "Rural"), ("Home", "Foreign"), ("Day", "Night")))
    name, lead = random.choice(_MEASURES), random.choice((10, 50))
    header = [random.choice(_LABELS), *(f"{side} {name}" for side in sides)]
    if random.random() < 0.3:
        header = ["Team", "Won", "Lost"]
    elif random.random() < 0.3:
        header = [header[0], random.choice(("Net profit", "Goal difference", "Balance", "Growth rate", "Margin"))]
        return header, [[_word(random), random.randint(-40, 40)] for _ in range(9)]
    return header, [[_word(random), random.randint(60, 99) + lead, random.randint(60, 99)] for _ in range(9)]


def _works(random: Random) -> Made:
    years = sorted(random.choices(range(1960, 2010), k=random.randint(8, 24)))
    chart = random.choice(("US chart position", "UK chart position", "Peak position"))
    header = ["Year", random.choice(("Song", "Single", "Album", "Film")), chart]
    return header, [[year, f"{_word(random)} {_word(random)}", random.randint(1, 30)] for year in years]


def _measure_names(random: Random) -> list[str]:
    names = random.sample(_MEASURES, random.choice((1, 1, 2, 3)))
    return [name if random.random() < 0.8 else f"{random.choice(_QUALIFIERS)} {name}" for name in names]


def _periods(period: str, count: int, random: Random) -> list[str]:
    year = random.randint(1950, 2024 - count)
    if period == "quarter":
        return [f"Q{at % 4 + 1} {year + at // 4}" for at in range(count)]
    if period == "month":
        return [str(date(year + at // 12, at % 12 + 1, 1)) for at in range(count)]
    if period == "season":
        return [f"{year + at}–{(year + at + 1) % 100:02}" for at in range(count)]
    return _series(period, count, random)


def _course(name: str, count: int, random: Random) -> list[str]:
    """A walk with a drift."""
    drift, noise = random.gauss(0, 0.1), random.choice((0.01, 0.1, 0.3))
    is_a_share = name.endswith(("discount", "growth", "share"))
    levels = accumulate((random.gauss(drift, noise) for _ in range(count)), initial=math.log(20 if is_a_share else 900))
    digits = int(not name.endswith("s"))
    return [f"{math.exp(level):.{digits}f}{'%' * is_a_share}" for level in list(levels)[1:]]


def _series(period: str, rows: int, random: Random) -> list[str]:
    if period == "month" and rows <= 12:
        return [month.capitalize() for month in MONTH_NAMES[:rows]]
    first, day = random.randint(1900, 2024 - rows), date(2005, 1, 1) + timedelta(random.randrange(7000))
    if period in ("year", "week"):
        return [str((first if period == "year" else 1) + row) for row in range(rows)]
    return [str(day + timedelta(7 * row)) for row in range(rows)]


def _word(random: Random) -> str:
    return "".join(random.choices(_SYLLABLES, k=random.randint(2, 3))).capitalize()


def _measure(name: str, random: Random) -> Callable[[], str]:
    top = random.choice((6, 15, 100, 900, 20_000, 3_000_000))
    digits = 0 if name.endswith("s") else random.choice((0, 0, 1, 2))
    money = "$" if name in _MEASURES[:10] and random.random() < 0.3 else ""
    percent = "%" if name in ("discount", "growth", "share") else ""
    return lambda: f"{money}{random.uniform(1, 100 if percent else top):.{digits}f}{percent}"


def _time(in_years: bool, random: Random) -> Callable[[], object]:
    return lambda: random.randint(1950, 2024) if in_years else date(2005, 1, 1) + timedelta(random.randrange(7000))

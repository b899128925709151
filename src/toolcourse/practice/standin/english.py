"""All the English that the stand-in knows. Every other word must come from a tool's definition, or be a value."""

import re


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


JOINERS = _set(", and or vs versus & plus")
STOPS = _set(". ? ! ;")
ARTICLES = _set("the a an")
DETERMINERS = ARTICLES | _set("my our your its their this that these those any some")
PREPOSITIONS = _set("of for in at on about to into from with by as called named")
QUESTION_WORDS = _set("what whats which how hows where when who why")
AUXILIARIES = _set("is are was were does do did has have can could would should")
SINGULAR, PLURAL = _set("it its that this there same"), _set("they them their those these both each")
NEWEST = _set("latest newest recent last up-to-date")

# Verbs that ask to be told something, and say nothing about what.
ASKING = _set(
    "get show tell give look lookup check find fetch list see retrieve return display report compare pull grab"
)
# A tool that starts with one of these only reads.
READING = ASKING | _set("search read count calculate compute convert estimate query provide determine describe use")
# A tool that starts with one of these changes something.
ACTING = _set(
    """add book buy cancel change charge clear close create delete edit install make mark move pay place play post
    publish put refund remove rename reserve restart run save schedule send set start stop transfer turn uninstall
    update upgrade write"""
)

# These change nothing about which call is meant.
FILLERS = (
    JOINERS
    | DETERMINERS
    | PREPOSITIONS
    | _set(": = ° 's i me we us it them please pls also too just now both each respectively up id number saying")
)
# Nor do these, in a request to be told something.
QUESTION_FILLERS = (
    FILLERS
    | ASKING
    | AUXILIARIES
    | NEWEST
    | SINGULAR
    | PLURAL
    | _set(
        """what whats wat which whatever whichever how hows you u 'm 're 've 'd am be been being got gets getting
        gives tells found take takes know let want need like love wonder wondering curious interested looking going
        doing say says use uses using work works run runs install installed pin update exist exists listed published
        available out all one many much more most newer higher anything between outside according today currently
        current right moment present presently live exact exactly actual actually again quick quickly short brief
        briefly one-line basic stable official total overall info information details data facts name project people
        search query entry page
        situation received behind yet still already"""
    )
)
# These matter, so a tool must account for them. But they are never taken for a name.
TIMES = _set(
    """tomorrow yesterday tonight morning afternoon evening night noon week weekend month year hour ago later soon
    monday tuesday wednesday thursday friday saturday sunday january february march april may june july august
    september october november december spring summer autumn winter"""
)
CONDITIONS = _set("not no never without except but instead if unless whether only until before after than because")
ORDINARY = (
    TIMES
    | CONDITIONS
    | ACTING
    | QUESTION_WORDS
    | _set(
        """will might must over under near around since per here home there else other another every everything
        something nothing first next previous old older oldest earliest new good better best bad worst
        nice great lovely terrible fast faster fastest slow safe wrong average usual typical general different
        difference mean means meaning explain define help news time date history thing stuff way down
        he she him her his someone mine yes maybe very really ever yourself myself"""
    )
)

# Words of one line stand in for each other, though a tool's own word counts for more.
SYNONYMS = (
    "latest newest recent last up-to-date",
    "version release",
    "require need support minimum min lowest compatible",
    "depend rely",
    "package library lib distribution",
    "summary summarise summarize description describe",
    "provide install contain belong come ship",
    "repository repo",
    "star stargazer",
    "weather temperature temp degree conditions rain snow sunny cloudy windy warm warmer hot hotter cold colder",
    "book reserve schedule",
    "calendar agenda meeting",
    "add create put",
    "delete remove",
    "status where",
)

# Courtesy around a request, matched against its words in lower case with one space after each.
OPENING = re.compile(
    r"((hi|hey|hello)( there)?|good (morning|afternoon|evening)|ok|okay|so|well|um|hmm|oh|ugh|yo|now|then|also|and|please|pls"
    r"|kindly|just|but|sorry( to bother you)?|thanks|thank you|great|btw|by the way|(one |a )?(quick|more) (question|one|q|check)|question"
    r"|out of curiosity|(can|could|would|will) (you|u)|any (idea|chance)|go ahead and|do me a favou?r and|let 's|help me"
    r"|(i|we) ('d like|would like|want|need)( you)?( to)?|(can|could|may) (i|we) (get|have)|remind me(?! to)|do you happen to know|(process|issue|give me)(?= an? )|[,:]) "
)
CLOSING = re.compile(
    r"(?<!\S)(please|pls|plz|(many )?thanks( a lot| in advance| so much)?|thank you|thx|cheers|for me|for us"
    r"|if you can|by any chance|these days|nowadays|so far|atm|rn|lol|[,.?!;]) $"
)

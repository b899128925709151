"""All the English that the stand-in knows. Every other word must come from a tool's definition, or be a value."""

import re


def _set(*lines: str) -> frozenset[str]:
    return frozenset(" ".join(lines).split())


JOINERS = _set(", and or vs versus & plus")
STOPS = _set(". ? ! ;")
ARTICLES = _set("the a an")
DETERMINERS = ARTICLES | _set("my our your its their this that these those any some")
PREPOSITIONS = _set("of for in at on about to into from with by as called named")
QUESTION_WORDS = _set("what whats which how hows where when who why")
AUXILIARIES = _set("is are was were does do did has have had can could will would should")
SINGULAR, PLURAL = _set("it its that this there same"), _set("they them their those these both each")
NEWEST = _set("latest newest recent last up-to-date outdated")

# Verbs that ask to be told something, and say nothing about what.
ASKING = _set("get show tell give look lookup check find fetch list see view retrieve display compare pull grab")
# A tool whose name or description starts with one of these only reads.
READING = ASKING | _set(
    "search read count calculate compute convert estimate evaluate solve query provide determine describe define",
    "locate predict track translate",
)
# One that starts with one of these changes something.
ACTING = _set(
    "add book buy cancel change charge clear close create delete edit install make mark move pay place play post",
    "publish put refund remove rename reserve restart return run save schedule send set start stop transfer turn",
    "uninstall update upgrade write",
)
STARTS_A_CLAUSE = QUESTION_WORDS | AUXILIARIES | ASKING | ACTING | {"then", "i"}

# These change nothing about which call is meant.
FILLERS = JOINERS | DETERMINERS | PREPOSITIONS
FILLERS |= _set(": = ° 's i me we us it them please pls also too just now both each respectively up id number saying")
# Nor do these, in a request to be told something.
QUESTION_FILLERS = FILLERS | ASKING | AUXILIARIES | NEWEST | SINGULAR | PLURAL
GRAMMAR = QUESTION_FILLERS - NEWEST | QUESTION_WORDS | {"you"}
QUESTION_FILLERS |= _set(
    "what whats which whatever whichever how hows you u 'm 're 've 'd am be been being having got gets getting",
    "gives tells telling shows showing lists checking finding found fetching search query let know want need like love",
    "wonder wondering curious interested looking going doing say says take takes share confirm verify",
    "figure identify determine inform print able possible enough feel feels come comes came refer refers",
    "use uses used using work works run runs running install installed installing download pin update",
    "exist exists existing listed published available reached received earned collected gotten sitting stand stands",
    "out all one ones many much more most least newer higher anything everything between outside outdoors behind according",
    "today currently current right moment present presently live yet still already recently again",
    "exact exactly actual actually really quick quickly short brief briefly one-line basic stable official total",
    "info information details data metadata facts report overview entry page name project people users",
    "kind sort part thing situation times amount count real upon along direct full complete highest upcoming coming planned",
)

# These matter, so a tool must account for them. But they are never taken for a name.
TIMES = _set(
    "tomorrow yesterday tonight morning afternoon evening night noon week weekend month year hour ago later soon",
    "monday tuesday wednesday thursday friday saturday sunday spring summer autumn winter",
    "january february march april may june july august september october november december",
)
CONDITIONS = _set("not no never without except but instead if unless whether only until before after than because")
ORDINARY = TIMES | CONDITIONS | ACTING | QUESTION_WORDS
ORDINARY |= _set(
    "might must over under above below down near around since per here home else other another every something",
    "nothing two three former latter either neither sure try meant",
    "first next previous old older oldest earliest new good better best bad worst nice great lovely terrible",
    "fast faster fastest slow safe wrong average usual typical general different difference",
    "mean means meaning explain define help news time date history stuff way",
    "he she him her his someone mine myself yourself yes maybe very ever thanks",
)

# Words of one line stand in for each other, though a tool's own word counts for more.
SYNONYMS = (
    "latest newest recent last up-to-date outdated",
    "version release",
    "require need support minimum min lowest compatible",
    "depend rely",
    "package library lib distribution",
    "summary summarise summarize description describe purpose",
    "provide supply install contain belong come",
    "repository repo",
    "star stargazer",
    "weather temperature temp degree conditions rain snow sunny cloudy windy warm warmer hot hotter cold colder",
    "weather sky humid freezing chilly umbrella coat jacket",
    "book reserve reservation schedule arrange",
    "calendar agenda meeting",
    "add create put",
    "delete remove",
    "status where",
    "time when date",
    "delivery arrive",
    "sum plus",
)

# Each phrase is read as one word.
PHRASES = {
    "pip install": "install",
    "set up": "set",
    "(up to|out of) date": "latest",
    "the(se)? two": "both",
    "in order to": "to",
    "over in|(over|for|in) the next": "in",
    "(what|which) (else|other)": "what",
}

# Courtesy around a request. These are matched against its words in lower case, with one space after each.
_OPENINGS = (
    "(hi|hiya|hey|heya|hello)( there)?|(good )?(morning|afternoon|evening)(?= ,| $)|sorry( to bother you)?|thanks|thank you",
    "ok|okay|so|well|um|hmm|oh|ugh|yo|great|cool|got it|no(?= , i mean)|now|then|also|and|but|please|pls|kindly|just|[,:]",
    "btw|by the way|out of curiosity|(one |a )?(quick|more) (question|one|q|check)|question",
    "(can|could|would|will) (you|u)( possibly)?|(do you )?mind|any (idea|chance)|do you happen to know",
    "go ahead and|let 's|help me|remind me(?! to)|(process|issue|give me)(?= an? )",
    "(i|we) ('d like|would like|want|need)( you)?( to)?|(can|could|may) (i|we) (get|have)",
)
_CLOSINGS = (
    "please|pls|plz|(many )?thanks( a lot| in advance| so much)?|thank you|thx|ty|cheers|lol|and|so|also|[,.?!;]",
    "for me|for us|if you can|by any chance|these days|nowadays|so far|atm|rn",
)
OPENING = re.compile(f"({'|'.join(_OPENINGS)}) ")
CLOSING = re.compile(rf"(?<!\S)({'|'.join(_CLOSINGS)}) $")

"""The relations of an input question to a reference question (Wang and Li 2012)."""

TASK = "relations"

EQUIVALENT, GENERAL, SPECIFIC = ENTAILING = ("equivalent", "general", "specific")
PRESUPPOSITION, RELATED, UNRELATED = NOT_ENTAILING = ("presupposition", "related", "unrelated")
RELATIONS = ENTAILING + NOT_ENTAILING

# What a relation may become when the two questions change places.
SWAPPED = {
    EQUIVALENT: (EQUIVALENT,),
    GENERAL: (SPECIFIC,),
    SPECIFIC: (GENERAL,),
    PRESUPPOSITION: (RELATED, UNRELATED),
    RELATED: (RELATED, PRESUPPOSITION),
    UNRELATED: (UNRELATED, PRESUPPOSITION),
}

"""The words by which scenes and postures are recognised."""

ACTIONS = {
    "cpr": (
        "a person performing CPR chest compressions",
        "hands pressing on the chest of a CPR manikin",
        "a rescuer kneeling and doing chest compressions on a person",
        "a CPR training class",
        "a person with straight arms and interlocked hands doing CPR",
    ),
    "carrying": (
        "rescuers carrying an injured person on a stretcher",
        "paramedics wheeling a patient on a stretcher",
        "a person carrying another person in their arms",
        "a person carrying another person on their back",
        "two people lifting and carrying a person",
    ),
    "oxygen": (
        "a patient being given oxygen through a face mask",
        "ventilating a patient with a bag valve mask",
        "holding a resuscitation mask over the face of a manikin",
        "a paramedic squeezing an ambu bag",
    ),
    "bandaging": (
        "wrapping a bandage around an injured limb",
        "a nurse bandaging a leg",
        "bandaging a hand with gauze",
        "applying a dressing to a wound",
        "tying a triangular bandage",
    ),
    "infusion": (
        "a nurse adjusting an intravenous drip",
        "an IV drip bag and infusion line",
        "connecting an infusion tube to a patient's arm",
    ),
    "injection": (
        "giving an injection with a syringe",
        "a nurse vaccinating a person in the arm",
        "a gloved hand pushing the plunger of a syringe",
    ),
}

# What an action has to beat. Most are what rescue footage shows when no care is being given.
EVERYDAY = (
    "an empty room",
    "a dark room",
    "a person standing in a room",
    "a person walking",
    "a person running",
    "a person sitting",
    "a person bending down to pick something up",
    "a person crouching on the floor",
    "a person falling over",
    "a person lying on the floor",
    "a person lying on a bed",
    "a person exercising",
    "a person doing push-ups",
    "a person carrying a bag or a box",
    "a person talking to the camera",
    "people standing and talking",
    "people hugging",
    "people playing sport",
    "a crowd of people",
    "people walking in a street",
    "security camera footage",
    "a thermal camera image of a person",
    "firefighters fighting a fire",
    "paramedics standing and waiting",
    "rescue workers walking",
    "a fire engine or an ambulance",
    "a nurse talking to a patient",
    "a person checking on someone lying on the ground",
    "a patient lying in a hospital bed",
    "hands working at a table",
    "a landscape",
    "a slide with text",
)

POSTURES = {
    "upright": ("a person standing", "a person walking", "a person standing and bending over"),
    "sitting": ("a person sitting on a chair", "a person sitting on a bed", "a person sitting on the floor"),
    "kneeling": (
        "a person kneeling",
        "a person crouching",
        "a person squatting",
        "a person kneeling beside someone lying on the floor",
    ),
    "lying": (
        "a person lying on the floor",
        "a person lying on their back",
        "a person lying face down on the ground",
        "a person lying on a bed",
        "a person who has collapsed and is lying on their side",
    ),
    "nobody": ("an empty room", "furniture", "a chair", "a bag or a pile of clothes", "an empty street"),
}

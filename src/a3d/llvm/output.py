"""The symbols of the output functions of C and C++ whose calls can be made later."""

C_OUTPUT = {
    "printf": ("printf", ("format",)),
    "fprintf": ("fprintf", ("stream", "format")),
    "__printf_chk": ("printf", ("flag", "format")),
    "__fprintf_chk": ("fprintf", ("stream", "flag", "format")),
    "puts": ("puts", ("value",)),
    "putchar": ("putchar", ("value",)),
    "fputs": ("fputs", ("value", "stream")),
    "fputc": ("fputc", ("value", "stream")),
    "putc": ("fputc", ("value", "stream")),
    "fflush": ("fflush", ("stream",)),
}
"""By symbol, the function that does the same, and the roles of its first arguments."""

MANIPULATED = "a manipulator"
_MEMBER = "_ZNSolsE"
_FOR_CHAR = "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_"
_FOR_ANY = "_ZStlsIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_"
_NUMBERS = {
    "b": "bool",
    "s": "short",
    "t": "unsigned short",
    "i": "int",
    "j": "unsigned",
    "l": "long",
    "m": "unsigned long",
    "x": "long long",
    "y": "unsigned long long",
    "f": "float",
    "d": "double",
}
INSERTERS = {
    **{_MEMBER + code: name for code, name in _NUMBERS.items()},
    _MEMBER + "PFRSoS_E": MANIPULATED,
    _MEMBER + "PFRSt8ios_baseS0_E": MANIPULATED,
    _FOR_CHAR + "PKc": "const char *",
    _FOR_CHAR + "c": "char",
    _FOR_CHAR + "a": "signed char",
    _FOR_CHAR + "h": "unsigned char",
    _FOR_ANY + "St5_Setw": "std::setw",
    _FOR_ANY + "St13_Setprecision": "std::setprecision",
    _FOR_ANY + "St8_SetfillIS3_E": "std::setfill<char>",
    "_ZStlsIcSt11char_traitsIcESaIcEERSt13basic_ostreamIT_T0_ES7_"
    "RKNSt7__cxx1112basic_stringIS4_S5_T1_EE": "std::string",
    "_ZNSo5flushEv": "std::flush",
}
"""By the symbol of each `operator<<` of libstdc++, what it puts into an ostream."""


def is_output(symbol: str) -> bool:
    """Whether a function is one of these."""
    return symbol in C_OUTPUT or symbol in INSERTERS

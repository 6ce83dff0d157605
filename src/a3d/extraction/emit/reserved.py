"""The names that generated C++ must leave alone: the language, a header or a tool uses them.

They are listed, not asked of the compiler, so that a kernel's text is the same on every machine.
The tests compare the lists with the headers that a kernel is compiled with.

Not every macro needs an entry. A user's name in capitals is put in lower case, so the only
generated names in capitals are the bounds `NAME_MAX` and the labels `LOOP_NAME`. A macro with
parameters is never followed by any.
"""

_KEYWORDS = """alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return
co_yield compl concept const consteval constexpr constinit const_cast continue decltype default delete do double
dynamic_cast else enum explicit export extern false float for friend goto if import inline int long module mutable
namespace new noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires
return short signed sizeof static static_assert static_cast struct switch template this thread_local throw true try
typedef typeid typename typeof union unsigned using virtual void volatile while xor xor_eq"""

_PARSER_KEYWORDS = "noreturn offsetof restrict"
"""Words of C that tree-sitter, which finds a kernel's literals, takes for keywords of C++ too."""

_OUR_NAMES = (
    "a3d as at frame from_bits32 from_bits64 heap release require sized stack std to_bits traced "
    "a3d_block_size a3d_counted a3d_freed "
    "a3d_arguments a3d_core a3d_cores a3d_progress a3d_results"
)
"""What the generated code itself refers to, and the channels between a master and its workers."""

_TOOL_PORTS = "ap_clk ap_done ap_idle ap_ready ap_rst ap_start done_port return_port start_port"
"""The control ports that external HLS tools put beside those named after the parameters."""

_MATH_CONSTANTS = "1_PI 2_PI 2_SQRTPI E LN10 LN2 LOG10E LOG2E PI PI_2 PI_4 SQRT1_2 SQRT2"
_PRECISIONS = "f l f32 f32x f64 f64x f128"
"""`M_PI` and its kind have a macro for each of these, such as `M_PIl`."""

_MACROS = """L_ctermid L_cuserid L_tmpnam P_tmpdir ap_bigint ap_biguint errno linux math_errhandling sched_priority
stderr stdin stdout unix"""

_INTEGERS = [
    f"{sign}int{kind}{bits}"
    for sign in ("", "u")
    for kind in ("", "_fast", "_least")
    for bits in (8, 16, 32, 64)
]
_INTEGERS += ["intmax", "intptr", "ptrdiff", "size", "ssize", "uintmax", "uintptr", "wchar", "wint"]
"""Each has both a type `NAME_t` and a macro `NAME_MAX`."""

_LIBRARY_TYPES = """Lmid blkcnt blkcnt64 blksize caddr char8 char16 char32 clock clockid comparison_fn
cookie_close_function cookie_io_functions cookie_read_function cookie_seek_function cookie_write_function cpu_set daddr
dev div double error femode fenv fexcept float fpos fpos64 fsblkcnt fsblkcnt64 fsfilcnt fsfilcnt64 fsid gid id ino ino64
key ldiv lldiv locale loff max_align mbstate mode nlink nullptr off off64 pid pthread pthread_attr pthread_barrier
pthread_barrierattr pthread_cond pthread_condattr pthread_key pthread_mutex pthread_mutexattr pthread_once
pthread_rwlock pthread_rwlockattr pthread_spinlock quad register sigset stack suseconds time timer u_int8 u_int16
u_int32 u_int64 u_quad uid useconds wctrans wctype"""
"""Each is followed by `_t`, as is the typedef of a real variable."""

_LIBRARY_LIMITS = """AIO_PRIO_DELTA APFX_IEEE_DOUBLE_E ARG BC_BASE BC_DIM BC_SCALE BC_STRING BOOL CHAR
CHARCLASS_NAME COLL_WEIGHTS DBL DELAYTIMER EXPR_NEST FILENAME FLT FOPEN HOST_NAME INT IOV LDBL LINE LINK LLONG
LOGIN_NAME LONG LONG_LONG MB_CUR MB_LEN MQ_PRIO NAME NGROUPS PATH PTHREAD_KEYS RAND RE_DUP RTSIG SCHAR SEM_VALUE SHRT
SIG_ATOMIC TMP TTY_NAME UCHAR UINT ULLONG ULONG ULONG_LONG USHRT XATTR_LIST XATTR_NAME XATTR_SIZE"""
"""Each is followed by `_MAX`, as is an array's bound. A tool's headers may include `<limits.h>`."""

RESERVED = frozenset(
    [
        *f"{_KEYWORDS} {_PARSER_KEYWORDS} {_OUR_NAMES} {_TOOL_PORTS} {_MACROS}".split(),
        *(
            f"M_{constant}{precision}"
            for constant in _MATH_CONSTANTS.split()
            for precision in _PRECISIONS.split()
        ),
        *(f"{name}_t" for name in [*_INTEGERS, *_LIBRARY_TYPES.split()]),
        *(f"{name.upper()}_MAX" for name in [*_INTEGERS, *_LIBRARY_LIMITS.split()]),
    ]
)

# The MSVC target under Wine. `windows-cross` runs only the harnesses there; `windows` runs the tool,
# Cargo and rustc there too. MinGW's libraries stand in for Microsoft's, which are not free.
target=x86_64-pc-windows-msvc
debian wine wine wine64
debian x86_64-w64-mingw32-gcc-win32 gcc-mingw-w64-x86-64-win32
with 1.95.0 $target
export WINEPREFIX=$work/wine WINEDEBUG=-all
mkdir -p "$WINEPREFIX"
# Wine's own processes would otherwise belong to the first harness, and be killed with it.
wineserver --persistent
trap 'wineserver --kill && wineserver --wait' EXIT
wine wineboot </dev/null &>/dev/null

sdk=$work/windows-sdk
if [[ ! -f $sdk/done ]]; then
    mkdir -p "$sdk"
    mingw=/usr/x86_64-w64-mingw32/lib
    for library in kernel32 ntdll userenv ws2_32 dbghelp advapi32 bcrypt msvcrt mingw32 mingwex; do
        cp "$mingw/lib$library.a" "$sdk/$library.lib"
    done
    cp "$(x86_64-w64-mingw32-gcc-win32 -print-libgcc-file-name)" "$sdk/gcc.lib"
    # That member would bring a second `main`.
    x86_64-w64-mingw32-ar d "$sdk/mingw32.lib" lib64_libmingw32_a-crt0_c.o
    cp "$mingw/crt2.o" "$sdk"
    echo '!<arch>' >"$sdk/legacy_stdio_definitions.lib"
    x86_64-w64-mingw32-as -o "$sdk/glue.o" <<<'
        .data
        .globl "??_7type_info@@6B@", _fltused, __chkstk
        "??_7type_info@@6B@": _fltused: .quad 0
        .text
        __chkstk: jmp ___chkstk_ms'
    lld=("$work/rust-1.95.0/lib/rustlib/x86_64-unknown-linux-gnu/bin/rust-lld" -flavor link)
    printf 'LIBRARY vcruntime140.dll\nEXPORTS\n__CxxFrameHandler3\n_CxxThrowException\n' >"$sdk/vcruntime.def"
    "${lld[@]}" /machine:x64 "/def:$sdk/vcruntime.def" "/out:$sdk/vcruntime.lib"
    # Wine 8 lacks the library from which Rust takes random numbers.
    random=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
    printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$sdk/random.def"
    [[ -f $random ]] || "${lld[@]}" /dll /noentry /machine:x64 "/def:$sdk/random.def" "$sdk/glue.o" "$sdk/gcc.lib" "/out:$random"
    touch "$sdk/done"
fi
export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_LINKER=rust-lld
export _LINK_="-libpath:$sdk -lldmingw -entry:mainCRTStartup -subsystem:console -alternatename:__image_base__=__ImageBase
    crt2.o glue.o vcruntime.lib mingw32.lib gcc.lib mingwex.lib msvcrt.lib kernel32.lib"

if [[ $name == windows-cross ]]; then
    CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUNNER=wine check --target $target
else
    cargo build -q --target $target --target-dir "$work/tool"
    CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUNNER=wine cargo test -q --lib --target $target --target-dir "$work/tool"
    cargo check -q --all-targets --target $target --target-dir "$work/tool"
    conda rust-windows --no-deps --platform win-64 rust=1.93.1 "rust-std-$target=1.93.1"
    unset CARGO
    export WINEPATH=Z:$work/rust-windows/Library/bin CARGO_HOME=Z:$work/wine/cargo
    tool=(wine "$work/tool/$target/debug/cargo-ladder.exe")
    check
fi

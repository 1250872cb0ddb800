# conda-forge has no standard library for musl, so one is built from source, once.
target=x86_64-unknown-linux-musl
debian musl-gcc musl-tools
with_others
conda rust-src --no-deps rust-src=1.94.0
rustlib=$work/rust-1.94.0/lib/rustlib
if [[ ! -d $rustlib/$target ]]; then
    [[ -d $rustlib/src ]] || cp -r "$work/rust-src/lib/rustlib/src" "$rustlib"
    rm -rf "$work/std" && mkdir -p "$work/std/src" "$work/std/lib/self-contained"
    printf '[package]\nname = "empty"\nedition = "2021"\n[workspace]\n[profile.release]\ndebug = 1\n' >"$work/std/Cargo.toml"
    touch "$work/std/src/lib.rs"
    RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Cembed-bitcode=yes -Zforce-unstable-if-unmarked" \
        cargo build -q --release -Zbuild-std=std,panic_unwind,panic_abort --target $target \
        --manifest-path "$work/std/Cargo.toml" --target-dir "$work/std/target"
    cp "$work/std/target/$target/release/deps/"*.rlib "$work/std/lib"
    cp /usr/lib/x86_64-linux-musl/{*crt*.o,libc.a} "$(dirname "$(gcc -print-libgcc-file-name)")"/crt{begin,end}{,S}.o \
        "$work/std/lib/self-contained"
    # GCC's unwinder asks glibc for a function that musl lacks, so LLVM's is used. That one prints
    # through glibc, but only just before it aborts.
    debian '/usr/lib/llvm-*/lib/libunwind.a' libunwind-14-dev
    objcopy --redefine-sym __fprintf_chk=abort /usr/lib/llvm-*/lib/libunwind.a "$work/std/lib/self-contained/libunwind.a"
    mkdir "$rustlib/$target" && mv "$work/std/lib" "$rustlib/$target"
fi
check --target $target

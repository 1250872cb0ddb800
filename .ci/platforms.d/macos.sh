# Nothing can run a Mac's programs here, so the counted harness is linked with Apple's open-source
# linker, and inspected. The system's library is an empty stand-in.
target=aarch64-apple-darwin
debian '/usr/lib/llvm-*/bin/dsymutil' llvm
with_others
conda apple ld64_osx-arm64
export SDKROOT=$work/apple/sdk PATH=$PATH:$(dirname "$(compgen -G '/usr/lib/llvm-*/bin/dsymutil' | tail -1)")
mkdir -p "$SDKROOT/usr/lib"
for library in System c m; do
    printf -- "--- !tapi-tbd\ntbd-version: 4\ntargets: [arm64-macos]\ninstall-name: /usr/lib/libSystem.B.dylib
exports:\n  - targets: [arm64-macos]\n    symbols: [dyld_stub_binder]\n...\n" >"$SDKROOT/usr/lib/lib$library.tbd"
done
export CARGO_TARGET_AARCH64_APPLE_DARWIN_LINKER=$(compgen -G "$work/apple/bin/arm64-*-ld")
export CARGO_TARGET_AARCH64_APPLE_DARWIN_RUSTFLAGS="-Clinker-flavor=ld -Clink-arg=-undefined -Clink-arg=dynamic_lookup"
rm -rf "$work/build-macos"
"${tool[@]}" verify --manifest-path fixtures/portable/Cargo.toml --target-dir "$work/build-macos" \
    --target $target >"$work/macos.log" 2>&1 || true
counted=$(find "$work/build-macos" -type f -perm -u+x -name '*_counted-*')
[[ -f $counted ]] || { cat "$work/macos.log" && false; }

section() { llvm-size -A "$counted" | awk -v name="$1" '$1 == name { print $2 }'; }
calls() { llvm-objdump -d --no-show-raw-insn "$counted" | grep -cE "\sbl?\s.*[< ]_$1>?$"; }
# Each block has a guard and an address, the counter needs nothing that is missing, the program's
# memory routines and allocations go to it, and the line tables have the guilty lines.
(($(section __sancov_guards) > 4000 && $(section __sancov_guards) * 4 == $(section __sancov_pcs)))
(($(section __sancov_cfs) > $(section __sancov_pcs)))
if llvm-nm --undefined-only "$counted" | grep -E '__(real|wrap|sanitizer)_|^__(ZN|R)'; then false; fi
for function in memmove memcpy malloc free CCRandomGenerateBytes; do (($(calls "__wrap_$function") > 0)); done
llvm-dwarfdump --name front_inserts "$counted.dSYM" | grep -q DW_TAG_

# The tool and its tests must compile there too. They use one feature that this Rust has only as unstable.
export RUSTC_BOOTSTRAP=1 CARGO_TARGET_AARCH64_APPLE_DARWIN_RUSTFLAGS='-Zcrate-attr=feature(if_let_guard)'
cargo check -q --all-targets --ignore-rust-version --target $target --target-dir "$work/tool"

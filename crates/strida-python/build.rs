//! What the linker must be told on each system.

fn main() {
    let target = |key| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("OS") == "macos" {
        // The module leaves Python's symbols to the interpreter.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-undefined,dynamic_lookup");
    }
    if target("OS") == "linux" && target("ENV") == "gnu" {
        // See `src/shutdown.rs`.
        println!("cargo::rustc-link-arg-cdylib=-Wl,--wrap=_Unwind_GetLanguageSpecificData");
    }
}

//! `cargo xtask mistakes`: pins what the compiler says about the commonest mistakes.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::shell::{self, root, target_dir};

const PROGRAM: &str = "crates/strida/tests/mistakes/program.rs";

/// Compiles the program against the build of `strida` that the tests use.
pub fn run(_: &[String]) -> Result<()> {
    let library = library()?;
    let folder = Path::new(&library).parent().context("a library has a folder")?;
    let output = Command::new("rustc")
        .current_dir(root())
        .args([
            PROGRAM,
            "--edition=2024",
            "--crate-type=lib",
            "--emit=metadata",
            "--error-format=json",
        ])
        .args([format!("--extern=strida={library}"), format!("-Ldependency={}", folder.display())])
        .arg("--out-dir")
        .arg(target_dir())
        .output()
        .context("cannot start rustc")?;
    let faults =
        faults(&fs::read_to_string(root().join(PROGRAM))?, &String::from_utf8(output.stderr)?);
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

fn messages(lines: &str) -> impl Iterator<Item = Value> {
    lines.lines().filter_map(|line| serde_json::from_str(line).ok())
}

fn library() -> Result<String> {
    let mut build = crate::test::rust_tests()?;
    let built = shell::output(build.args(["--no-run", "--message-format=json"]))?;
    let is_library =
        |it: &Value| it["target"]["name"] == "strida" && it["profile"]["test"] == false;
    let file = messages(&built)
        .find(is_library)
        .and_then(|it| it["filenames"][0].as_str().map(String::from));
    file.context("cargo built no library named strida")
}

/// The place that the program itself has, if `span` is within a macro.
fn call_site(span: &Value) -> &Value {
    span["expansion"].get("span").map_or(span, call_site)
}

/// What is wrong with the compiler's `report` on `program`.
fn faults(program: &str, report: &str) -> Vec<String> {
    let errors: Vec<_> = messages(report).filter(|it| it["level"] == "error").collect();
    let text = |error: &Value, key: &str| error[key].as_str().unwrap_or_default().to_owned();
    let check = |(line, number): (&str, u64)| {
        let is_here =
            |span: &Value| span["is_primary"] == true && call_site(span)["line_start"] == number;
        let spans =
            |error: &&Value| error["spans"].as_array().is_some_and(|all| all.iter().any(is_here));
        let found: Vec<_> = errors.iter().filter(spans).collect();
        let holds = match (line.split_once("; //~ "), &found[..]) {
            (None, []) => true,
            (Some((_, wanted)), [error]) => {
                text(error, "rendered").replace(line, "").contains(wanted)
                    && !text(error, "message").contains("Sealed")
            }
            _ => false,
        };
        let said: String = found.iter().map(|error| text(error, "rendered")).collect();
        (!holds).then(|| {
            format!("{PROGRAM}:{number} has {} errors: {}\n{said}", found.len(), line.trim())
        })
    };
    program.lines().zip(1..).filter_map(check).collect()
}

#[test]
fn an_error_must_say_more_than_the_line_that_it_quotes() {
    let program = "f(); //~ add a `?`\ng();";
    let error = |line: u64, rendered: &str| {
        let spans = serde_json::json!([{"is_primary": true, "line_start": line}]);
        serde_json::json!({"level": "error", "spans": spans, "rendered": rendered}).to_string()
    };
    assert!(faults(program, &error(1, "note: add a `?`")).is_empty());
    assert_eq!(faults(program, &error(1, "f(); //~ add a `?`")).len(), 1);
    assert_eq!(faults(program, &error(2, "note: add a `?`")).len(), 2);
}

//! Completions, and slips in a command's name.

use super::{assert_fails, zwalk};

#[test]
fn a_mistyped_command_gets_the_right_one_suggested_and_a_missing_file_does_not() {
    let folder = tempfile::tempdir().unwrap();
    for (typed, meant) in [
        ("chek", "check"),
        ("cehck yard.obj --json", "check"),
        ("--scale 2 Info yard.obj", "info"),
        ("layer yard.obj --out pictures", "layers"),
        ("completion bash", "completions"),
    ] {
        assert_fails(&zwalk(folder.path(), typed), 2, &format!("did you mean `zwalk {meant}`?"));
    }
    for typed in ["check.map", "kitchen", "info chek"] {
        assert_fails(&zwalk(folder.path(), typed), 1, "cannot be read");
    }
}

#[test]
fn each_shells_completions_have_the_commands_and_the_settings() {
    let folder = tempfile::tempdir().unwrap();
    for shell in ["bash", "zsh", "fish", "PowerShell"] {
        let output = zwalk(folder.path(), &format!("completions {shell}"));
        let script = String::from_utf8(output.stdout).unwrap();
        let has_all = ["reach", "barriers", "krug-w"].iter().all(|word| script.contains(word));
        assert!(output.status.success() && has_all, "{shell}: {script}");
    }
}

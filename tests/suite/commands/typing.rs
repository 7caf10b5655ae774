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

/// Asks bash itself what it offers for the last word.
#[cfg(unix)]
#[test]
fn bash_completes_commands_flags_and_their_words() {
    let folder = tempfile::tempdir().unwrap();
    let script = String::from_utf8(zwalk(folder.path(), "completions bash").stdout).unwrap();
    std::fs::write(folder.path().join("script"), script).unwrap();
    for (typed, offered) in [
        ("ch", "check"),
        ("yard.obj --krug", "--krug-w"),
        ("reach --preset w", "wheelchair"),
        ("shot --view f", "first"),
        ("reach --drop ''", "any"),
    ] {
        let ask = format!(
            "source ./script; set -- zwalk {typed}; COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1))
            _zwalk zwalk \"${{@: -1}}\" \"${{@: -2:1}}\"; echo \"${{COMPREPLY[@]}}\""
        );
        let mut bash = std::process::Command::new("bash");
        let output = bash.args(["-c", &ask]).current_dir(&folder).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), offered, "after {typed}");
    }
}

#[test]
fn zshs_completions_take_a_command_or_a_file_as_the_first_word() {
    let folder = tempfile::tempdir().unwrap();
    let script = String::from_utf8(zwalk(folder.path(), "completions zsh").stdout).unwrap();
    for part in ["{_zwalk_commands; _files}", "case $line[1] in (*.*) _zwalk"] {
        assert_eq!(script.matches(part).count(), 1, "{part} in {script}");
    }
}

//! Routes under game rules.

use std::fs;
use std::process::Output;

use serde_json::{Value, json};

use super::{json_of, zwalk};
use crate::support::maps::{across, brush, entity, hall};

/// A hall with a door, entity 2, that a shot at entity 3 opens; and behind it entity 4 and an exit.
fn walk(game: &str, route: &str, flags: &str) -> Output {
    let entities = [
        entity("func_door", "angle=-1;targetname=d", &across([256, 272], [0, 384], "door")),
        entity("func_button", "health=1;target=d", &brush([-64, -16, 24], [-56, 16, 56], "a")),
        entity("monster_dog", "origin=400 0 24", ""),
        entity("trigger_changelevel", "map=next", &across([480, 496], [0, 64], "trigger")),
    ];
    let folder = tempfile::tempdir().unwrap();
    let level = format!("// Game: {game}\n{}", hall("", &entities));
    fs::write(folder.path().join("a.map"), level).unwrap();
    fs::write(folder.path().join("a.route"), route).unwrap();
    zwalk(folder.path(), &format!("walk a.map --route a.route {flags}"))
}

fn last_line(output: &Output) -> Value {
    json_of(output).pop().unwrap()
}

#[test]
fn the_trace_has_health_and_ends_at_the_exit_unless_a_flag_beats_the_route() {
    let route = "rules game\nfire 3\n10 10 0";
    let played = walk("Quake", route, "");
    let last = last_line(&played);
    assert_eq!([&last["event"], &last["health"]], [&json!("exit"), &json!(100)]);
    assert!(last["tick"].as_u64().unwrap() < 300);
    assert!(String::from_utf8_lossy(&played.stderr).contains("the exit to next in 0:0"));
    let last = last_line(&walk("Quake", route, "--rules walkthrough"));
    assert_eq!((&last["tick"], last.get("event"), last.get("health")), (&json!(600), None, None));
}

#[test]
fn a_shot_that_cannot_be_made_fails_with_its_line_after_the_ticks_before_it() {
    for (entity, cause) in
        [(2, "cannot be shot, used or killed"), (4, "is not in sight"), (9, "is not in the level")]
    {
        let output = walk("Quake", &format!("rules game\n0.1 0 0\nfire {entity}\n1 0 0"), "");
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            message.contains(&format!("a.route: line 3: entity {entity} {cause}")),
            "{message}"
        );
        let ticks = output.stdout.iter().filter(|&&byte| byte == b'\n').count();
        assert_eq!((output.status.code(), ticks), (Some(1), 6));
    }
}

#[test]
fn the_layers_close_up_under_game_rules_or_at_the_first_crouch() {
    let spacings = |game, flags| {
        let trace = json_of(&walk(game, "0.02 0 0\n0.02 0 0 crouch\n0.02 0 0", flags));
        Vec::from_iter(trace.iter().map(|tick| tick["spacing"].as_f64().unwrap() * 32.0))
    };
    assert_eq!(spacings("Quake 2", ""), [32.0, 10.0, 10.0]);
    assert_eq!(spacings("Half-Life", "--rules game"), [18.0; 3]);
    assert_eq!(spacings("Quake", "--rules game"), [32.0; 3]);
}

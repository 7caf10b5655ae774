//! Everyday mistakes: each is one finding, which names what stops the body.

use zwalk::internals::BlockerKind::{self, Door, Gap, Ledge, Lift, Narrow, Other};
use zwalk::internals::{Report, Verdict};

use super::{exit_at, level, shelved, texts};
use crate::support::maps::{across, brush, entity, hall};
use crate::support::{Rig, check};

/// The hall, cut in two by a wall with a doorway that is 96 wide and 128 high.
fn divided(world: &str, entities: &[String]) -> String {
    let wall = brush([300, -128, 0], [316, -48, 384], "wall")
        + &brush([300, 48, 0], [316, 128, 384], "wall")
        + &brush([300, -48, 128], [316, 48, 384], "wall");
    hall(&(wall + world), &[entities.concat(), exit_at(540, 0)])
}

fn leaf(texture: &str) -> String {
    brush([300, -48, 0], [316, 48, 128], texture)
}

/// The hall, with the exit on a cliff that is 200 high.
fn cliff(entities: &[String]) -> String {
    hall(&across([400, 576], [0, 200], "wall"), &[entities.concat(), exit_at(540, 200)])
}

fn button(x: i32, z: i32, keys: &str) -> String {
    entity(
        "func_button",
        &format!("angle=90;{keys}"),
        &brush([x, 120, z], [x + 32, 128, z + 32], "wall"),
    )
}

fn half_life(map: String) -> String {
    format!("// Game: Half-Life\n{}", map.replace("\"0 0 24", "\"0 0 36"))
}

/// The kind and the entity of the blocker, and words that the report must have.
type Expected<'a> = (BlockerKind, Option<usize>, &'a [&'a str]);

fn is_as_expected(report: &Report, (kind, entity, words): Expected) -> bool {
    let all = texts(report).concat().concat();
    let blocker = report.findings.first().and_then(|finding| finding.blocker.as_ref());
    (report.verdict, report.complete, report.findings.len()) == (Verdict::NoWayFound, true, 1)
        && blocker.is_some_and(|it| (it.kind, it.entity) == (kind, entity) && it.line.is_some())
        && words.iter().all(|words| all.contains(words))
}

#[track_caller]
fn assert_named<const N: usize>(cases: [(String, Expected); N]) -> Vec<Report> {
    let rig = &mut Rig::new();
    let reports = Vec::from_iter(cases.iter().map(|case| check(rig, level(case.0.clone()))));
    let wrong = reports.iter().zip(&cases).filter(|it| !is_as_expected(it.0, it.1.1));
    let wrong = Vec::from_iter(wrong.map(|(report, case)| {
        let blocker = report.findings.first().map(|it| &it.blocker);
        format!("{:?}: {blocker:?} {:#?}", case.1, texts(report))
    }));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    reports
}

fn size_of(report: &Report) -> f64 {
    (report.findings[0].blocker.as_ref().unwrap().size.unwrap() * 32.0).round()
}

#[test]
fn a_door_that_is_still_in_the_way_when_open_is_named_with_how_far_it_opens() {
    let door = |keys: &str| divided("", &[entity("func_door", keys, &leaf("wall"))]);
    let reports = assert_named([
        (door("angle=-1;lip=88"), (Door, Some(2), &["40 high", "only 40 upwards"])),
        (door("angle=90;lip=72"), (Door, Some(2), &["24 wide", "only 24 towards angle 90"])),
        (door("wait=-1"), (Door, Some(2), &["only 8 towards angle 0", "`angle`"])),
        (door("angle=-2;lip=64"), (Door, Some(2), &["a ledge of 64", "only 64 downwards"])),
    ]);
    assert_eq!(Vec::from_iter(reports.iter().map(size_of)), [40.0, 24.0, 8.0, 64.0]);
}

#[test]
fn a_brush_or_an_entity_across_the_way_is_named() {
    let filled = |class, keys| divided("", &[entity(class, keys, &leaf("wall"))]);
    let world = divided(&leaf("trigger"), &[]);
    let corner = entity("path_corner", "targetname=a;target=a;origin=300 -48 0", "");
    let parked = entity("func_train", "targetname=t;target=a", &leaf("wall")) + &corner;
    let reports = assert_named([
        (world.clone(), (Other, None, &["a trigger's texture"])),
        (divided(&leaf("clip"), &[]), (Other, None, &["the clip brush on line"])),
        (
            hall(&across([300, 316], [0, 384], "wall"), &[exit_at(540, 0)]),
            (Other, None, &["in the way"]),
        ),
        (hall(&across([300, 316], [0, 70], "wall"), &[exit_at(540, 0)]), (Ledge, None, &["of 70"])),
        (filled("func_wall", ""), (Other, Some(2), &["func_wall at"])),
        (filled("func_shutter", "targetname=a"), (Other, Some(2), &["it is not simulated"])),
        (divided("", &[parked]), (Other, Some(2), &["func_train", "`t`, which nothing fires"])),
        (
            hall(&across([500, 576], [0, 384], "wall"), &[exit_at(540, 0)]),
            (Other, None, &["in the way"]),
        ),
    ]);
    // Lines are counted from 1, so this is the line of the brace before the first face.
    let brace = world.lines().position(|line| line.contains(" trigger "));
    assert_eq!(reports[0].findings[0].blocker.as_ref().unwrap().line, brace);
}

#[test]
fn a_lift_a_train_or_a_jump_pad_that_falls_short_is_named() {
    let platform = |top| brush([304, -48, top - 16], [400, 48, top], "wall");
    let pad = |keys| entity("trigger_push", keys, &brush([320, -100, 0], [368, -60, 8], "trigger"));
    let corners = [("near", 64, "far"), ("far", 100, "near")].map(|(name, x, next)| {
        entity("path_corner", &format!("targetname={name};target={next};origin={x} -32 184"), "")
    });
    let train = entity("func_train", "target=far", &brush([0, 0, 0], [64, 64, 16], "wall"));
    let chasm = across([480, 576], [0, 200], "wall") + &across([64, 480], [0, 24], "*lava1");
    assert_named([
        (
            cliff(&[entity("func_plat", "height=100", &platform(108))]),
            (Lift, Some(2), &["92 short"]),
        ),
        (
            cliff(&[entity("func_plat", "height=100", &platform(200))]),
            (Lift, Some(2), &["only to 100"]),
        ),
        (
            cliff(&[entity("func_plat", "height=184;targetname=p", &platform(200))]),
            (Lift, Some(2), &["`p`"]),
        ),
        (
            cliff(&[pad("angle=-1;speed=40")]),
            (Ledge, Some(2), &["a ledge of 200", "throws you only 1"]),
        ),
        (cliff(&[pad("speed=80")]), (Ledge, Some(2), &["trigger_push", "no direction"])),
        (
            shelved(&chasm, &[train, corners.concat(), exit_at(540, 200)]),
            (Lift, Some(2), &["comes no nearer"]),
        ),
    ]);
}

#[test]
fn a_slope_a_bank_and_a_ladder_are_told_from_a_ledge() {
    let face = "( 300 0 0 ) ( 300 1 0 ) ( 400 0 200 ) wall 0 0 0 1 1\n}\n";
    let ramp = across([300, 400], [0, 200], "wall").replace("}\n", face);
    let ladder = entity("func_ladder", "", &brush([392, 0, 0], [400, 32, 80], "aaatrigger"));
    let pool = across([64, 480], [0, 180], "*water") + &across([480, 576], [0, 230], "wall");
    assert_named([
        (cliff(&[entity("func_group", "", &ramp)]), (Ledge, None, &["a slope of 63°"])),
        (half_life(cliff(&[ladder])), (Ledge, Some(2), &["ends 120 short"])),
        (shelved(&pool, &[exit_at(540, 230)]), (Ledge, None, &["a bank 50 above the water"])),
    ]);
}

#[test]
fn a_teleporter_that_is_off_or_leads_astray_is_named() {
    let map = |keys| {
        let destination = |keys| entity("info_teleport_destination", keys, "");
        let entities = [
            entity("trigger_teleport", keys, &brush([100, 64, 0], [132, 96, 64], "trigger")),
            destination("targetname=far;origin=400 0 0"),
            destination("targetname=near;origin=0 -80 0"),
            exit_at(540, 0),
        ];
        hall(&across([300, 316], [0, 384], "wall"), &entities)
    };
    assert_named([
        (map("target=near"), (Other, Some(2), &["nothing leads to info_teleport_destination"])),
        (map("target=far;targetname=t"), (Other, Some(2), &["`t`, which nothing fires"])),
        (map("target=nowhere"), (Other, Some(2), &["names nothing"])),
    ]);
}

#[test]
fn wiring_that_stops_short_is_followed_to_its_cause() {
    let door = |keys: &str| entity("func_door", &format!("angle=-1;wait=-1;{keys}"), &leaf("wall"));
    let gated = |more: String| divided("", &[door("targetname=a"), more]);
    let sign = entity("trigger_relay", "targetname=sign", "");
    let inputs = button(100, 16, "target=m;wait=-1") + &button(400, 16, "target=m;wait=-1");
    let mastered = [door("master=m"), entity("multisource", "targetname=m", ""), inputs];
    assert_named([
        (
            gated(button(100, 16, "target=a;killtarget=sign") + &sign),
            (Door, Some(2), &["`killtarget`"]),
        ),
        (gated(button(100, 300, "target=a")), (Door, Some(2), &["not reached: it is 300 above"])),
        (gated(button(400, 16, "target=a")), (Door, Some(2), &["it lies behind what it opens"])),
        (
            gated(entity("trigger_once", "target=a;origin=100 0 24", "")),
            (Door, Some(2), &["has no brush"]),
        ),
        (half_life(divided("", &mastered)), (Door, Some(2), &["never fires: func_button at (416"])),
    ]);
}

#[test]
fn an_exit_that_cannot_be_touched_says_why() {
    let fired =
        entity("trigger_changelevel", "map=next;spawnflags=2;targetname=end", &leaf("trigger"));
    let camera = entity("trigger_movie", "targetname=film;finish=end", "");
    let onward =
        button(100, 16, "target=a") + &entity("func_door", "angle=-1;targetname=a", &leaf("wall"));
    let back_between = hall(
        "",
        &[
            entity("trigger_changelevel", "map=last", &across([200, 216], [0, 384], "trigger")),
            onward,
            exit_at(540, 0),
        ],
    );
    assert_named([
        (
            hall("", &[entity("trigger_changelevel", "map=next;origin=500 0 24", "")]),
            (Other, Some(2), &["has no brush"]),
        ),
        (half_life(hall("", &[fired, camera])), (Other, Some(2), &["fired by trigger_movie"])),
        (back_between, (Other, Some(2), &["ends the level on the way"])),
        (
            hall("", &[entity("monster_oldone", "origin=380 0 24", "")]),
            (Other, Some(2), &["teleported into it"]),
        ),
    ]);
}

#[test]
fn a_key_out_of_reach_is_the_finding_and_the_exit_behind_its_door_a_note() {
    let door = entity("func_door", "angle=-1;spawnflags=16", &leaf("wall"));
    let map = divided(
        &brush([100, 64, 0], [200, 128, 120], "wall"),
        &[door, entity("item_key1", "origin=150 100 144", "")],
    );
    let report =
        &assert_named([(map, (Ledge, None, &["a ledge of 120", "needs the silver key"]))])[0];
    assert_eq!((report.findings[0].entity, report.notes[0].entity), (Some(3), Some(4)));
}

#[test]
fn all_that_follows_from_one_mistake_is_one_finding() {
    let on_cliff = entity(
        "func_button",
        "angle=90;target=a",
        &brush([450, 120, 216], [482, 128, 248], "wall"),
    );
    let door = |x: i32, keys: &str| {
        entity("func_door", &format!("angle=-1;{keys}"), &across([x, x + 8], [0, 384], "wall"))
    };
    let key = |origin: &str| entity("item_key1", &format!("origin={origin}"), "");
    let misspelt = button(100, 16, "target=gaet") + &door(300, "targetname=gate");
    assert_named([
        (
            cliff(&[on_cliff, door(-40, "targetname=a"), exit_at(-64, 0), key("450 0 224")]),
            (Ledge, None, &["`a`"]),
        ),
        (
            hall("", &[misspelt, key("400 0 24"), door(-40, "spawnflags=16"), exit_at(-64, 0)]),
            (Door, Some(3), &["`gaet`"]),
        ),
    ]);
}

#[test]
fn a_size_is_the_least_in_any_direction() {
    let lava = across([-64, 576], [0, 24], "*lava1");
    let posts = brush([-64, -128, 0], [64, -64, 200], "wall")
        + &brush([328, 96, 0], [576, 128, 200], "wall");
    let diagonal = hall(&(posts + &lava), &[exit_at(540, 200)]).replace("\"0 0 24", "\"0 -96 224");
    let jambs = brush([200, -128, 0], [300, 0, 384], "wall")
        + &brush([318, 24, 0], [400, 128, 384], "wall");
    let reports = assert_named([
        (diagonal, (Gap, None, &["a gap of 309"])),
        (hall(&jambs, &[exit_at(540, 0)]), (Narrow, None, &["an opening 30 wide"])),
    ]);
    assert_eq!(size_of(&reports[0]), 264_f64.hypot(160.0).round());
}

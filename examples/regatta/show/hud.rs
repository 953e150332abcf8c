//! The words on the screen.

use avian3d::prelude::LinearVelocity;
use bevy::{math::FloatOrd, prelude::*};

use super::{
    LIVERIES,
    cameras::{self, FreeCamera, Overlay},
    controls,
};
use crate::game::{
    Rescue,
    boat::{Boat, Helm},
    course::Gate,
    race::{LAPS, Phase, Progress, Race},
    weather,
};

const GOLD: Color = Color::srgb(1.0, 0.85, 0.2);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn.after(cameras::spawn))
        .add_systems(Update, (scale, split, write));
}

/// A player's part of the window.
#[derive(Component)]
struct Half(usize);

/// What a text says, and of which player.
#[derive(Component, Clone, Copy)]
enum Line {
    Place(usize),
    Times(usize),
    Speed(usize),
    Headline(usize),
    Notice(usize),
    Help,
}

/// It is left out while it is empty.
fn text(line: Line, size: f32, color: Color, shade: f32) -> impl Bundle {
    (
        (line, Text::default(), TextFont::from_font_size(size), TextColor(color)),
        TextShadow { offset: Vec2::splat(size / 24.0), ..default() },
        Node {
            padding: UiRect::axes(px(12), px(5)),
            border_radius: BorderRadius::all(px(8)),
            ..default()
        },
        BackgroundColor(Color::srgba(0.02, 0.07, 0.13, shade)),
    )
}

fn spawn(mut commands: Commands, overlay: Single<Entity, With<Overlay>>) {
    let column = |align_items| Node {
        flex_direction: FlexDirection::Column,
        align_items,
        row_gap: px(4),
        ..default()
    };
    let half = |player| {
        let corner = Node {
            position_type: PositionType::Absolute,
            top: px(12),
            right: px(12),
            ..column(AlignItems::End)
        };
        let middle = Node {
            flex_grow: 1.0,
            flex_basis: px(0),
            padding: percent(5).top(),
            ..column(AlignItems::Center)
        };
        let foot = Node {
            position_type: PositionType::Absolute,
            bottom: px(64),
            right: px(12),
            ..default()
        };
        (
            Half(player),
            middle,
            children![
                (
                    corner,
                    children![
                        text(Line::Place(player), 38.0, GOLD, 0.55),
                        text(Line::Times(player), 16.0, Color::WHITE, 0.55)
                    ]
                ),
                (foot, children![text(Line::Speed(player), 26.0, Color::WHITE, 0.55)]),
                text(Line::Headline(player), 72.0, GOLD, 0.0),
                text(Line::Notice(player), 20.0, Color::WHITE, 0.65),
            ],
        )
    };
    let help = Node {
        position_type: PositionType::Absolute,
        bottom: px(26),
        width: percent(100),
        ..column(AlignItems::Center)
    };
    commands.spawn((
        UiTargetCamera(*overlay),
        Node { width: percent(100), height: percent(100), ..default() },
        children![half(0), half(1), (help, children![text(Line::Help, 11.0, Color::WHITE, 0.55)])],
    ));
}

fn scale(mut scale: ResMut<UiScale>, overlay: Single<&Camera, With<Overlay>>) {
    if let Some(size) = overlay.logical_target_size() {
        scale.reborrow().map_unchanged(|scale| &mut scale.0).set_if_neq((size.y / 720.0).max(0.6));
    }
}

fn split(mut halves: Query<(&Half, &mut Node)>, race: Res<Race>) {
    for (Half(player), node) in &mut halves {
        node.map_unchanged(|node| &mut node.display).set_if_neq(if *player < race.players {
            Display::Flex
        } else {
            Display::None
        });
    }
}

fn clock(seconds: f32) -> String {
    let tenths = (seconds.max(0.0) * 10.0) as u32;
    format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10)
}

fn write(
    mut lines: Query<(&Line, &mut Text, &mut Node)>,
    boats: Query<(&Boat, &Progress, &Helm, &Rescue, &LinearVelocity)>,
    (race, free): (Res<Race>, Res<FreeCamera>),
) {
    let mut order: Vec<_> = boats.iter().collect();
    order.sort_by_key(|(boat, progress, ..)| (FloatOrd(progress.standing()), boat.number));
    let results = || {
        let rows = order.iter().zip(1..).map(|((boat, progress, ..), place)| {
            format!(
                "{place}  {:<8}{:>7}",
                LIVERIES[boat.number].0,
                progress.result().map_or("...".into(), clock)
            )
        });
        rows.collect::<Vec<_>>().join("\n") + "\n\nEnter: race again"
    };
    for (line, text, node) in &mut lines {
        let (Line::Place(player)
        | Line::Times(player)
        | Line::Speed(player)
        | Line::Headline(player)
        | Line::Notice(player)) = *line
        else {
            text.map_unchanged(|text| &mut text.0).set_if_neq(controls::help(&race, &free).into());
            continue;
        };
        let Some(place) = order.iter().position(|(boat, ..)| boat.number == player) else {
            continue;
        };
        let (_, progress, helm, rescue, velocity) = order[place];
        let (ordinal, result) = (["1st", "2nd", "3rd", "4th", "5th"][place], progress.result());
        let words = match (*line, race.phase) {
            (Line::Headline(_), Phase::Waiting) => "REGATTA".into(),
            (Line::Notice(_), Phase::Waiting) => format!(
                "{LAPS} laps, between the buoys, ahead of the storm.\nGolden crates are a boost.\n\nEnter: start"
            ),
            (Line::Headline(_), Phase::Countdown) => format!("{}", (-race.seconds).ceil()),
            (_, Phase::Waiting | Phase::Countdown) => String::new(),
            (Line::Headline(_), _) if race.seconds < 1.0 => "GO!".into(),
            (Line::Headline(_), _) if result.is_some() => {
                if place == 0 { "YOU WIN" } else { ordinal }.into()
            }
            (Line::Notice(_), _) if result.is_some() => results(),
            (Line::Notice(_), _) if progress.has_missed_gate() => "Missed the gate!".into(),
            (Line::Notice(_), _) if rescue.trouble > 0.8 => "Help is on its way".into(),
            (Line::Place(_), _) => ordinal.into(),
            (Line::Times(_), _) => {
                let sea = ["Calm", "Breeze", "Rough", "Storm"]
                    [(weather::storminess(&race) * 3.4) as usize];
                let lap = (progress.gates.saturating_sub(1) / Gate::COUNT + 1).min(LAPS);
                let laps: String = progress
                    .lap_times()
                    .zip(1..)
                    .map(|(seconds, lap)| format!("\n{lap} {:>12}", clock(seconds)))
                    .collect();
                format!(
                    "Lap {lap}/{LAPS} {sea:>6}\n{:>14}{laps}",
                    clock(result.unwrap_or(race.seconds))
                )
            }
            (Line::Speed(_), _) => format!(
                "{}{:2.0} kn",
                if helm.boost > 0.0 { "BOOST  " } else { "" },
                velocity.xz().length() * 1.944
            ),
            _ => String::new(),
        };
        node.map_unchanged(|node| &mut node.display).set_if_neq(if words.is_empty() {
            Display::None
        } else {
            Display::Flex
        });
        text.map_unchanged(|text| &mut text.0).set_if_neq(words);
    }
}

//! What released versions stored still opens. Each folder holds what the commit of its name wrote.

mod damaged;

use std::{fmt::Debug, path::Path};

use bevy::prelude::*;
use bevy_swell::{prelude::*, waves::Harmonic};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    ocean::scatter,
    rig::{self, Rig},
    water::largest_difference,
};

/// From RON and from postcard.
fn open<T: DeserializeOwned>(name: &str) -> [T; 2] {
    let [text, bytes] = ["ron", "postcard"].map(|extension| read(name, extension));
    [ron::de::from_bytes(&text).expect(name), postcard::from_bytes(&bytes).expect(name)]
}

fn read(name: &str, extension: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/stored/b25a73f");
    std::fs::read(folder.join(name).with_extension(extension)).unwrap()
}

/// For a format that has not changed: nothing is lost if it is written again just as it was.
fn assert_unchanged<T: DeserializeOwned + Serialize>(name: &str) {
    for value in open::<T>(name) {
        assert!(postcard::to_vec(&value).unwrap() == read(name, "postcard"), "{name}");
    }
}

fn agreed<T: DeserializeOwned + PartialEq + Debug>(name: &str) -> T {
    let [from_text, from_bytes] = open::<T>(name);
    assert_eq!(from_text, from_bytes);
    from_text
}

#[test]
fn every_type_opens_whole() {
    assert_unchanged::<Vec<Water>>("water");
    assert_unchanged::<WaterLook>("look");
    assert_unchanged::<Vec<WaterShape>>("shape");
    assert_unchanged::<Vec<RiverPoint>>("river-point");
    assert_unchanged::<Vec<Overlap>>("overlap");
    assert_unchanged::<Vec<Bed>>("bed");
    assert_unchanged::<Heightmap>("heightmap");
    assert_unchanged::<Vec<Wave>>("wave");
    assert_unchanged::<Vec<Pace>>("pace");
    assert_unchanged::<Vec<Harmonic>>("harmonic");
    assert_unchanged::<Vec<Sea>>("sea");
    assert_unchanged::<Vec<Spectrum>>("spectrum");
    assert_unchanged::<Swell>("swell");
    assert_unchanged::<Vec<WaterQuality>>("quality");
    assert_unchanged::<Vec<Buoyancy>>("buoyancy");
    assert_unchanged::<Wake>("wake");
    assert_unchanged::<HullForces>("hull-forces");
    assert_unchanged::<WaterClock>("clock");
    assert_unchanged::<Ripples>("ripples-wake");
    assert_unchanged::<Ripples>("ripples-pool");
}

#[test]
fn an_ocean_that_was_saved_in_mid_change_goes_on_to_the_same_heights() {
    let (water, expected): (Water, Vec<(f64, Vec<f32>)>) = agreed("changing-ocean");
    let (mut app, [clock, _]) = (rig::server(), open::<WaterClock>("clock"));
    let start = clock.seconds();
    app.insert_resource(clock).spawn((water, agreed::<WaveState>("wave-state")));
    app.update();
    for (later, expected) in expected {
        let water = app.water(|water| water.at(start + later));
        let heights: Vec<_> =
            scatter(24, 3000.0).iter().map(|at| water.height(*at).unwrap()).collect();
        assert!(largest_difference(&heights, &expected) < 1e-4, "{later} s later");
    }
}

#[test]
fn saved_ripples_have_the_same_heights() {
    for name in ["wake", "pool"] {
        let (water, seconds, metres, expected): (Water, f64, f32, Vec<f32>) =
            agreed(&format!("rippled-{name}"));
        assert!(expected.iter().any(|height| height.abs() > 0.005));
        for ripples in open::<Ripples>(&format!("ripples-{name}")) {
            let mut app = rig::server();
            app.clock().set_seconds(seconds);
            app.spawn((water.clone(), ripples));
            app.update();
            let heights: Vec<_> = app.water(|water| {
                scatter(24, metres).iter().map(|at| water.height(*at).unwrap()).collect()
            });
            assert!(largest_difference(&heights, &expected) < 1e-4, "{name}");
        }
    }
}

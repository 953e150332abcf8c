//! A stored value that is damaged gets an error that names the cause.

use serde::de::DeserializeOwned;

use super::*;

/// Makes each number of a stored text NaN in turn, up to a count that covers every field.
fn assert_each_nan_is_refused<T: DeserializeOwned>(name: &str) {
    let text = String::from_utf8(read(name, "ron")).unwrap();
    let is_number = |it: char| it.is_ascii_digit() || "-.e".contains(it);
    let points = text.match_indices('.').map(|(index, _)| index);
    let points: Vec<_> =
        points.filter(|it| text.as_bytes()[it + 1].is_ascii_digit()).take(150).collect();
    assert!(!points.is_empty(), "{name}");
    for point in points {
        let (before, after) = (
            text[..point].trim_end_matches(is_number),
            text[point..].trim_start_matches(is_number),
        );
        let context = &before[before.len().saturating_sub(40)..];
        assert!(
            ron::from_str::<T>(&format!("{before}NaN{after}")).is_err(),
            "{name}: {context}NaN"
        );
    }
}

#[test]
fn no_type_takes_a_nan() {
    assert_each_nan_is_refused::<Vec<Water>>("water");
    assert_each_nan_is_refused::<WaterLook>("look");
    assert_each_nan_is_refused::<Vec<WaterShape>>("shape");
    assert_each_nan_is_refused::<Vec<RiverPoint>>("river-point");
    assert_each_nan_is_refused::<Vec<Overlap>>("overlap");
    assert_each_nan_is_refused::<Vec<Bed>>("bed");
    assert_each_nan_is_refused::<Heightmap>("heightmap");
    assert_each_nan_is_refused::<Vec<Wave>>("wave");
    assert_each_nan_is_refused::<Vec<Pace>>("pace");
    assert_each_nan_is_refused::<Vec<Harmonic>>("harmonic");
    assert_each_nan_is_refused::<Vec<Sea>>("sea");
    assert_each_nan_is_refused::<Vec<Spectrum>>("spectrum");
    assert_each_nan_is_refused::<Swell>("swell");
    assert_each_nan_is_refused::<Vec<Buoyancy>>("buoyancy");
    assert_each_nan_is_refused::<HullForces>("hull-forces");
    assert_each_nan_is_refused::<WaterClock>("clock");
    assert_each_nan_is_refused::<WaveState>("wave-state");
}

#[test]
fn a_bad_depth_is_named_in_text_and_refused_in_binary() {
    for depth in [f64::NAN, -5.0] {
        let water = Water { depth, ..Water::ocean() };
        let error = ron::from_str::<Water>(&ron::to_string(&water).unwrap()).unwrap_err();
        assert!(error.to_string().contains(&format!("`depth` is {depth}")), "{error}");
        assert!(postcard::from_bytes::<Water>(&postcard::to_vec(&water).unwrap()).is_err());
    }
}

#[test]
fn an_empty_preset_or_one_with_carriage_returns_says_so() {
    let pond = include_str!("../../../assets/presets/pond.water.ron");
    for (text, cause) in [
        ("", "empty"),
        ("\u{feff} \r\n// Nothing yet.\n", "empty"),
        (&pond.replace('\n', "\r"), "carriage returns"),
        (&format!("{pond}\u{1b}[0m"), "control character"),
    ] {
        let error = Water::from_preset(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

//! `*.water.ron` files.

use std::time::{Duration, Instant};

use bevy::asset::AssetLoadFailedEvent;

use super::*;

#[test]
fn a_preset_of_version_1_opens_whole() {
    let text = "(version: 1, shape: Rectangle(size: (3, 4.5)), resolution: (10, 20), depth: 7, blend_time: 2,
        waves: [(direction: (0, -2), wavelength: 3, amplitude: 0.5, steepness: 0.25, phase: 1, pace: Speed(6))],
        look: (color: (0, 0.5, 1, 0.75), near_color: (1, 0, 0, 1), brightness: 2, crest_brightness: 3,
            roughness: 0.5, lit: false, wireframe: true))";
    let wave = Wave {
        direction: Vec2::new(0.0, -2.0),
        wavelength: 3.0,
        amplitude: 0.5,
        steepness: 0.25,
        phase: 1.0,
        pace: Pace::Speed(6.0),
    };
    let look = WaterLook {
        color: Color::srgba(0.0, 0.5, 1.0, 0.75),
        near_color: Some(Color::srgb(1.0, 0.0, 0.0)),
        brightness: 2.0,
        crest_brightness: 3.0,
        roughness: 0.5,
        lit: false,
        wireframe: true,
        ..default()
    };
    let (shape, resolution) = (WaterShape::rectangle(3.0, 4.5), UVec2::new(10, 20));
    assert_eq!(
        Water::from_preset(text).unwrap(),
        Water {
            shape,
            resolution,
            depth: 7.0,
            waves: vec![wave],
            blend_time: 2.0,
            look,
            sea: None,
            weather_time: 1.0,
            tide: 0.0,
            current: Vec2::ZERO,
            density: 1000.0,
            ripple_damping: 0.006,
            bed: Bed::Terrain,
            overlap: Overlap::Shared,
        }
    );
}

#[test]
fn omitted_fields_keep_the_defaults_of_version_1() {
    let spelled_out = "(version: 1, shape: Rectangle(size: (16, 16)), resolution: (128, 128), depth: 4000, blend_time: 0.25,
        waves: [(direction: (1, 0), wavelength: 4, amplitude: 0.05, steepness: 0, phase: 0, pace: Dispersion)],
        look: (color: (0.02, 0.2, 0.28, 1), near_color: None, brightness: 1, crest_brightness: 0,
            roughness: 0.15, lit: true, wireframe: false))";
    assert_eq!(
        Water::from_preset("(waves: [()], look: ())").unwrap(),
        Water::from_preset(spelled_out).unwrap()
    );
    assert_eq!(Water::from_preset("()").unwrap(), Water::default());
}

#[test]
fn a_preset_of_version_2_opens_whole_and_keeps_its_defaults() {
    let read = |sea: &str| {
        Water::from_preset(format!(
            "(version: 2, weather_time: 9, shape: Endless, tide: 1, current: (2, 3), sea: {sea})"
        ))
        .unwrap()
    };
    let water = |sea| Water {
        shape: WaterShape::Endless,
        weather_time: 9.0,
        tide: 1.0,
        current: Vec2::new(2.0, 3.0),
        sea: Some(sea),
        ..default()
    };
    let swell =
        Swell { significant_height: 1.0, peak_period: 12.0, direction: Vec2::X, spread: 0.15 };
    let spectrum = Spectrum::Wind { speed: 10.0, fetch: None };
    assert_eq!(
        read("(swell: ())"),
        water(Sea {
            spectrum,
            direction: Vec2::X,
            spread: 0.45,
            swell: Some(swell),
            choppiness: 1.0,
            seed: 0
        })
    );
    for (text, spectrum) in [
        ("Wind(speed: 7, fetch: 900)", Spectrum::Wind { speed: 7.0, fetch: Some(900.0) }),
        ("Beaufort(4)", Spectrum::Beaufort(4.0)),
        (
            "Peak(significant_height: 2, peak_period: 8)",
            Spectrum::Peak { significant_height: 2.0, peak_period: 8.0, sharpness: 3.3 },
        ),
        (
            "Measured(density: [(0, 0), (0.1, 2), (1, 1e-3)])",
            Spectrum::Measured { density: vec![(0.0, 0.0), (0.1, 2.0), (1.0, 1e-3)] },
        ),
    ] {
        assert_eq!(read(&format!("(spectrum: {text})")), water(spectrum.into()));
    }
}

#[test]
fn a_preset_of_version_3_opens_whole_and_keeps_its_defaults() {
    let read = |fields: &str| Water::from_preset(format!("(version: 3, {fields})")).unwrap();
    let water = |shape, bed, overlap| Water { shape, bed, overlap, ..default() };
    let (size, heights) = (vec2(80.0, 60.0), vec2(-40.0, 25.0));
    assert_eq!(
        read(
            r#"shape: Circle(radius: 8), bed: Image(path: "é.png", size: (80, 60), heights: (-40, 25)), overlap: Dry(headroom: 2)"#
        ),
        water(
            WaterShape::circle(8.0),
            Bed::Image { path: "é.png".into(), size, heights },
            Overlap::Dry { headroom: 2.0 }
        )
    );
    let outline = vec![Vec2::ZERO, Vec2::X * 9.0, Vec2::Y * 9.0];
    let holes = vec![vec![Vec2::ONE, vec2(2.0, 1.0), vec2(1.0, 2.0)]];
    assert_eq!(
        read(
            "shape: Polygon(outline: [(0, 0), (9, 0), (0, 9)], holes: [[(1, 1), (2, 1), (1, 2)]]), bed: Flat, overlap: Displace(headroom: 1)"
        ),
        water(
            WaterShape::Polygon { outline, holes },
            Bed::Flat,
            Overlap::Displace { headroom: 1.0 }
        )
    );
    let river = WaterShape::river([
        RiverPoint { position: Vec3::Y, width: 3.0, depth: 2.0, speed: 4.0 },
        RiverPoint { position: Vec3::X * 40.0, width: 6.0, depth: 1.5, speed: 1.0 },
    ]);
    let slope = Heightmap::from_fn(size, UVec2::splat(2), |at| at.x + at.y / 30.0).unwrap();
    assert_eq!(
        read("shape: River(points: [(position: (0, 1, 0), width: 3, depth: 2, speed: 4), (position: (40, 0, 0))]),
            bed: Heights((size: (80, 60), points: (2, 2), heights: [-41, 39, -39, 41]))"),
        water(river, Bed::Heights(slope), Overlap::Shared)
    );
}

#[test]
fn a_preset_as_people_type_it_is_the_same_water() {
    let clean = "(version: 3, depth: 2.0, sea: Some((spectrum: Wind(speed: 7.5))), tide: 0.5)";
    for typed in [
        "Water(tide: .5, sea: Sea(spectrum: Wind(speed: 75e-1,),), depth: 2, version: 3,)\n\n",
        "/* Hafen /* Süd */ */\n(\n\tdepth: +2., // Tiefe\n\ttide:0.5,sea:(spectrum:Wind(speed:7.5)))",
        "#![enable(implicit_some)]\r\n(depth : 2 , tide : 0.50 , sea : (spectrum : Wind(speed : 7.5)))",
    ] {
        assert_eq!(
            Water::from_preset(typed).unwrap(),
            Water::from_preset(clean).unwrap(),
            "{typed}"
        );
    }
}

#[test]
fn a_preset_as_windows_saves_it_is_the_same_water() {
    let text = include_str!("../../../assets/presets/classic.water.ron");
    let saved = format!("\u{feff}// Étang, 池\r\n{}", text.replace('\n', "\r\n"));
    assert_eq!(Water::from_preset(saved).unwrap(), classic());
}

#[test]
fn a_bad_preset_is_refused_with_its_cause() {
    let oversized = format!("({})", " ".repeat(bevy_swell::limits::MAX_PRESET_BYTES));
    let nested = format!("(waves: {})", "[".repeat(100_000));
    let cases: [(&[u8], &str); 10] = [
        (b"(\n  depht: 3)", "2:3-2:8: Unexpected field named `depht`"),
        (b"(waves: [(amplitud: 1)])", "`amplitud`"),
        (b"(spectrum: Jonswap(wind: 9), version: 4)", "`version` is 4"),
        (b"(version: 0)", "`version` is 0"),
        (b"(waves: [(), (wavelength: NaN)])", "`waves[1].wavelength` is NaN"),
        (b"(depth: 3", "1:"),
        (b"", "empty"),
        (b"\xff\xfe(\0)\0", "not UTF-8"),
        (oversized.as_bytes(), "larger than the limit"),
        (nested.as_bytes(), "recursion limit"),
    ];
    for (contents, cause) in cases {
        let error = Water::from_preset(contents).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn saving_a_preset_changes_the_water_and_saving_a_broken_one_does_not() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().canonicalize().unwrap();
    let save = |text: &str| std::fs::write(path.join("étang.water.ron"), text).unwrap();
    save("(depth: 1)");

    let mut app = App::new();
    let assets = AssetPlugin {
        file_path: path.display().to_string(),
        watch_for_changes_override: Some(true),
        ..default()
    };
    app.add_plugins((MinimalPlugins, assets, WaterPlugin));
    let preset = WaterPreset(app.world().resource::<AssetServer>().load("étang.water.ron"));
    let body = app.spawn(preset.clone());
    let depth = |app: &App, body| app.world().get::<Water>(body).map(|water| water.depth);
    let until = |app: &mut App, done: &dyn Fn(&mut App) -> bool| {
        let start = Instant::now();
        while !done(app) {
            assert!(start.elapsed() < Duration::from_secs(60), "the file was not loaded");
            std::thread::sleep(Duration::from_millis(5));
            app.update();
        }
    };
    until(&mut app, &|app| depth(app, body) == Some(1.0));

    save("(depth: -2)");
    until(&mut app, &|app| {
        let failures = app.messages::<AssetLoadFailedEvent<Water>>();
        failures
            .iter()
            .map(|failure| failure.error.to_string())
            .any(|error| error.contains("étang.water.ron") && error.contains("`depth` is -2.0"))
    });
    assert_eq!(depth(&app, body), Some(1.0));
    assert_eq!(app.water(|water| water.height(Vec2::ZERO)), Some(0.0));

    save("(depth: 3)");
    until(&mut app, &|app| depth(app, body) == Some(3.0));
    let latecomer = app.spawn(preset);
    app.update();
    assert_eq!(depth(&app, latecomer), Some(3.0));
}

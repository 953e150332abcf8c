//! The manual agrees with the code.

#[test]
fn the_readme_shows_the_minimal_example() {
    let lines = |text: &'static str| text.lines().collect::<Vec<_>>();
    let (readme, example) =
        (lines(include_str!("../../README.md")), lines(include_str!("../../examples/minimal.rs")));
    let code = &example[2..];
    assert!(readme.windows(code.len()).any(|window| window == code));
}

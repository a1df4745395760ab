//! The ratios to NumPy as a bar chart on a logarithmic scale.

/// One row's result.
#[derive(Debug)]
pub struct Bar {
    pub group: &'static str,
    pub name: String,
    pub ratio: f64,
}

const WIDTH: usize = 820;
const PITCH: usize = 16;
const TOP: usize = 56;

/// The horizontal place of a ratio.
fn x(ratio: f64) -> f64 {
    380.0 + 58.0 * ratio.clamp(0.5, 128.0).log2()
}

pub fn svg(bars: &[&Bar]) -> String {
    let bottom = TOP + PITCH * bars.len();
    let mut parts = vec![
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {}" font-family="sans-serif" font-size="11">"#, bottom + 8),
        r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned(),
        r#"<text x="8" y="20" font-size="14" font-weight="bold">Speed relative to NumPy on one thread</text>"#.to_owned(),
    ];
    for ratio in [0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0] {
        let (x, colour) = (x(ratio), if ratio == 1.0 { "#555" } else { "#ddd" });
        parts.push(format!(r#"<path d="M{x} {}V{bottom}" stroke="{colour}"/>"#, TOP - 6));
        parts.push(format!(
            r#"<text x="{x}" y="{}" text-anchor="middle">{ratio}x</text>"#,
            TOP - 10
        ));
    }
    for (place, Bar { group, name, ratio }) in bars.iter().enumerate() {
        let (y, name) = (TOP + PITCH * place, name.replace('&', "&amp;").replace('<', "&lt;"));
        let (left, right) = (x(ratio.min(1.0)), x(ratio.max(1.0)));
        let (text_y, colour) = (y + 10, if *ratio < 1.0 { "#d9534f" } else { "#3b7dd8" });
        if place == 0 || bars[place - 1].group != *group {
            parts.push(format!(r#"<text x="8" y="{text_y}" font-weight="bold">{group}</text>"#));
        }
        parts.push(format!(r#"<text x="314" y="{text_y}" text-anchor="end">{name}</text>"#));
        parts.push(format!(
            r#"<rect x="{left:.1}" y="{y}" width="{:.1}" height="12" fill="{colour}"/>"#,
            right - left
        ));
        parts.push(format!(r#"<text x="{:.1}" y="{text_y}">{ratio:.2}</text>"#, right + 4.0));
    }
    parts.join("\n") + "\n</svg>\n"
}

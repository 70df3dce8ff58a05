//! Text as LaTeX needs it.

use unicode_normalization::UnicodeNormalization;

/// The signs that pdfLaTeX does not read as text, each followed by its spelling in a formula.
const MATH: &str = r"
    α\alpha β\beta γ\gamma δ\delta ε\varepsilon ϵ\epsilon ζ\zeta η\eta θ\theta ϑ\vartheta ι\iota κ\kappa λ\lambda
    μ\mu µ\mu ν\nu ξ\xi οo π\pi ϖ\varpi ρ\rho ϱ\varrho σ\sigma ς\varsigma τ\tau υ\upsilon φ\varphi ϕ\phi χ\chi ψ\psi
    ω\omega Α\mathrm{A} Β\mathrm{B} Γ\Gamma Δ\Delta ∆\Delta Ε\mathrm{E} Ζ\mathrm{Z} Η\mathrm{H} Θ\Theta Ι\mathrm{I}
    Κ\mathrm{K} Λ\Lambda Μ\mathrm{M} Ν\mathrm{N} Ξ\Xi Ο\mathrm{O} Π\Pi Ρ\mathrm{P} Σ\Sigma Τ\mathrm{T} Υ\Upsilon Φ\Phi
    Χ\mathrm{X} Ψ\Psi Ω\Omega
    −- ±\pm ∓\mp ×\times ÷\div ·\cdot ⋅\cdot ∗\ast ∘\circ ⊕\oplus ⊗\otimes √\surd ∞\infty ∂\partial ∇\nabla ∑\sum ∏\prod
    ∫\int ≤\leq ≥\geq ⩽\leq ⩾\geq ≠\neq ≈\approx ≃\simeq ≅\cong ∼\sim ≡\equiv ∝\propto ≪\ll ≫\gg ∈\in ∉\notin ⊂\subset
    ⊃\supset ⊆\subseteq ⊇\supseteq ∪\cup ∩\cap ∅\emptyset ∧\wedge ∨\vee ¬\neg ∀\forall ∃\exists ⊤\top ⊥\bot ∥\parallel
    →\rightarrow ←\leftarrow ↔\leftrightarrow ↑\uparrow ↓\downarrow ⇒\Rightarrow ⇐\Leftarrow ⇔\Leftrightarrow ↦\mapsto
    ⟨\langle ⟩\rangle ⌊\lfloor ⌋\rfloor ⌈\lceil ⌉\rceil ℓ\ell ′{}' ″{}'' ⋆\star ★\star ✓\surd
    ⁰^0 ¹^1 ²^2 ³^3 ⁴^4 ⁵^5 ⁶^6 ⁷^7 ⁸^8 ⁹^9 ⁺^+ ⁻^- ⁿ^n ₀_0 ₁_1 ₂_2 ₃_3 ₄_4 ₅_5 ₆_6 ₇_7 ₈_8 ₉_9 ₊_+ ₋_- ᵢ_i ₖ_k ₙ_n ₜ_t";

pub(super) fn escape(text: &str) -> String {
    let mut escaped = String::new();
    // pdfLaTeX reads `é` only as one character, and macOS writes it as two.
    for (place, c) in text.nfc().enumerate() {
        escaped += &match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
            '\\' => r"\textbackslash{}".to_owned(),
            '~' => r"\textasciitilde{}".to_owned(),
            '^' => r"\textasciicircum{}".to_owned(),
            '`' => r"\textasciigrave{}".to_owned(),
            // LaTeX's default text font prints other signs for these characters.
            '<' | '>' | '|' => format!("${c}$"),
            '"' => r"\texttt{\char34}".to_owned(),
            '-' if place == 0 && text[1..].starts_with(|c: char| c.is_ascii_digit()) => "$-$".to_owned(),
            // LaTeX would join two dashes or two quotes into one sign.
            '-' | '\'' if escaped.ends_with(c) => format!("{{}}{c}"),
            // At the start of a row, LaTeX would read these as options of the command that ends the row above.
            '[' | '*' | '(' if place == 0 => format!("{{{c}}}"),
            _ if c.is_ascii() => c.to_string(),
            _ if c.is_whitespace() => "~".to_owned(),
            _ => match MATH.split_whitespace().find_map(|sign| sign.strip_prefix(c)) {
                Some(formula) => format!("${formula}$"),
                None => c.to_string(),
            },
        };
    }
    escaped
}

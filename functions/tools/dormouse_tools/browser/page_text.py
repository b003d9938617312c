"""The script that takes the visible text of an element, with the marks of `dormouse.reading.marks`.

`innerText` would give 1999 for a 19 with a raised 99, and an old price just like the new one.
"""

SCRIPT = r"""(root, most) => {
    const LABELS = {INS: "inserted", RT: "reading"};
    const LAYOUTS = {mfrac: "/", msup: "^", msub: "_", msubsup: "_^", munderover: "_^", mover: "^", munder: "_"};
    const grouped = text => /^([-+−]?\d+|\p{L}+)$/u.test(text) ? text : `(${text})`;
    const out = [];
    let size = 0, lastLook = "";
    const put = text => { if (text) { out.push(text); size += text.length } };
    const last = () => out.at(-1)?.at(-1) ?? "\n";
    const end = gap => { if (last() !== "\n" && last() !== gap) put(gap) };
    const taken = write => { const from = out.length; write(); return out.splice(from).join("").trim() };
    const isClosed = node => node.localName === "details" && !node.open;
    const childrenOf = node => node.assignedNodes?.().length ? node.assignedNodes()
        : isClosed(node) ? node.querySelectorAll(":scope > summary") : (node.shadowRoot ?? node).childNodes;

    function addText(text, style) {
        if (style.visibility !== "visible") return;
        if (!/^(pre|break)/.test(style.whiteSpace)) {
            text = text.replace(/[ \t\r\n]+/g, " ");
            if (/[ \n]/.test(last())) text = text.replace(/^ /, "");
        }
        const look = [style.fontSize, style.verticalAlign, style.position, style.marginLeft, style.marginRight].join();
        if (look !== lastLook && /\d/.test(last()) && /^\d/.test(text)) put(" ");
        if (text) lastLook = look;
        put(text);
    }

    function addContent(node, style) {
        const name = node.localName;
        if (name === "br") put("\n");
        else if (name === "input" && /checkbox|radio/.test(node.type)) put(node.checked ? "[x] " : "[ ] ");
        else if (name === "img" && node.alt) put(`[picture: ${node.alt}]`);
        else if (name === "select") {
            const options = [...node.options].map(each => (each.selected ? "[x] " : "") + each.label);
            put(`[options: ${options.join("; ")}]`);
        } else if (Object.hasOwn(LAYOUTS, name)) {
            const parts = [...node.children].map(each => grouped(taken(() => add(each))));
            put(parts.map((part, at) => (LAYOUTS[name][at - 1] ?? "") + part).join("") + " ");
        } else if (!/^(textarea|iframe|video|audio|canvas|noscript)$/.test(name)) {
            for (const child of childrenOf(node)) {
                if (size >= most * 4) break;
                if (child.nodeType === Node.TEXT_NODE) addText(child.data, style);
                else if (child.nodeType === Node.ELEMENT_NODE) add(child);
            }
        }
    }

    function addMarked(node, style) {
        const label = style.textDecorationLine.includes("line-through") ? "struck" : LABELS[node.tagName];
        const isCell = style.display === "table-cell";
        const sign = node.localName === "msqrt" ? "√" : !isCell && {
            super: "^", sub: "_", baseline: {SUP: "^", SUB: "_"}[node.tagName]}[style.verticalAlign];
        if (!label && !sign && !isCell) return addContent(node, style);
        const isSpaced = /^\s/.test(node.firstChild?.data ?? ""), text = taken(() => addContent(node, style));
        const next = node.nextSibling?.textContent ?? "";
        const script = !sign || !text ? text : sign + (/^[\p{L}\d]/u.test(next) ? `(${text})` : grouped(text));
        const marked = label && text ? `[${label}: ${script}]` : script;
        if (isCell && node !== root) {
            const lines = marked.split("\n").map(line => line.trim()).filter(Boolean);
            const isLayout = lines.length > 9 || node.querySelector("table");
            return put(`| ${lines.join(isLayout ? "\n" : " / ")} ` + "| ".repeat((node.colSpan ?? 1) - 1));
        }
        if (isSpaced) end(" ");
        put(marked);
        if (/\s/.test(node.lastChild?.data?.at(-1) ?? "")) end(" ");
    }

    const spans = new Map();  // For each group of rows: by column, how many more rows a cell from above covers.
    function addRow(row) {
        if (!spans.has(row.parentNode)) spans.set(row.parentNode, []);
        const above = spans.get(row.parentNode), cells = [...row.cells];
        for (let column = 0; (cells.length || column < above.length) && size < most * 4; column++) {
            if (above[column] > 0) { above[column]--; put("| [merged with above] "); continue }
            const cell = cells.shift();
            if (!cell) continue;
            add(cell);
            if (cell.rowSpan > 1) for (let n = 0; n < cell.colSpan; n++) above[column + n] = cell.rowSpan - 1;
            column += cell.colSpan - 1;
        }
        put("|");
    }

    const numbers = new Map();
    function numberOf(item) {
        const list = item.parentElement, step = list.reversed ? -1 : 1;
        const first = list.reversed && !list.hasAttribute("start") ? list.children.length : list.start ?? 1;
        const number = item.hasAttribute("value") ? item.value : numbers.get(list) ?? first;
        numbers.set(list, number + step);
        return number;
    }

    function add(node) {
        const style = getComputedStyle(node), display = style.display;
        if (display === "none" && node !== root) return;
        const isInLine = /^(inline$|contents|ruby|table-cell)/.test(display) || node instanceof MathMLElement;
        const gap = isInLine ? "" : display.startsWith("inline") ? " " : "\n";
        end(gap);
        if (node.localName === "tr" && display === "table-row") addRow(node);
        else {
            const isNumbered = display === "list-item" && style.listStyleType === "decimal" && node !== root;
            if (isNumbered) put(`${numberOf(node)}. `);
            addMarked(node, style);
        }
        end(gap);
    }

    add(root);
    return out.join("").replace(/(?<! ) +\n/g, "\n").replace(/^\n+/, "").trimEnd().slice(0, most);
}"""

// What a lab cannot do from the kernel. This file imports nothing, so it needs no build.
// The classes that it sets are styled in rlcourse/ui/labs/lab.css.
(() => {
  const FIRST_NOTEBOOK = "00_start_here.ipynb";
  const READER_ACTS = ["wheel", "pointerdown", "keydown"];

  const holdsLab = cell => cell.model.outputs?.toJSON().some(output => output.metadata?.rlcourse);

  // A lab dies with its kernel. While the server cannot be reached, it may still come back.
  function watchKernel(panel) {
    const session = panel.sessionContext;
    const kernelIsGone = () => {
      panel.removeClass("rl-offline");
      for (const cell of panel.content.widgets.filter(holdsLab)) {
        const revive = outputs => {
          if (outputs.length) return; // running a cell begins by clearing it
          cell.removeClass("rl-dead");
          outputs.changed.disconnect(revive);
        };
        cell.addClass("rl-dead");
        cell.model.outputs.changed.connect(revive);
      }
    };
    session.kernelChanged.connect((_, { oldValue }) => oldValue && kernelIsGone());
    session.statusChanged.connect((_, status) => /restarting|dead/.test(status) && kernelIsGone());
    session.connectionStatusChanged.connect((_, status) =>
      panel.toggleClass("rl-offline", status !== "connected"),
    );
  }

  // Run All jumps to the last cell. In the course's notebooks the reader stays where they were,
  // but a newcomer goes to the first lab, with the paragraphs just above it if they fit.
  function watchRunAll({ commands, shell }, panel) {
    const notebook = panel.content;
    const isFirst = () => panel.title.label === FIRST_NOTEBOOK;
    const top = cell => cell.node.getBoundingClientRect().top - notebook.node.getBoundingClientRect().top;
    let place; // noted in advance, since a command is announced only after it has cleared the outputs

    const notePlace = () => {
      if (!panel.isVisible || !(isFirst() || panel.model?.getMetadata("rlcourse"))) return;
      const cell = notebook.widgets.find(c => c.node.offsetHeight && top(c) + c.node.offsetHeight > 0);
      place = cell && { cell, offset: top(cell) };
    };

    const destination = from => {
      const cells = notebook.widgets;
      const lab = cells.findIndex(cell => cell.model.sharedModel.getSource().includes("rl.lab("));
      if (!isFirst() || lab < 1 || cells.indexOf(from.cell) > lab) return from;
      const words = cells[cells.slice(0, lab).findLastIndex(cell => cell.model.type !== "markdown") + 1];
      const sliders = top(cells[lab].outputArea ?? cells[lab]) - top(words);
      return { cell: words, offset: sliders < notebook.node.offsetHeight / 2 ? 0 : -sliders };
    };

    // Outputs come and go for as long as cells run, so the place is held until then, or until the reader acts.
    const hold = (from, running) => {
      const go = () => {
        const { cell, offset } = destination(from);
        if (cell.node?.isConnected) notebook.outerNode.scrollTop += top(cell) - offset;
      };
      const resized = new ResizeObserver(go);
      const release = () => {
        resized.disconnect();
        READER_ACTS.forEach(type => document.removeEventListener(type, release, true));
      };
      notebook.activeCellIndex = notebook.widgets.indexOf(destination(from).cell);
      notebook.scrollToItem(notebook.activeCellIndex).then(go, go); // calls off the jump
      resized.observe(notebook.viewportNode);
      READER_ACTS.forEach(type => document.addEventListener(type, release, true));
      running.finally(() => setTimeout(release, 2000)); // widgets appear a little after their cells have run
    };

    const ran = (_, { id, result }) => {
      if (id === "notebook:run-all-cells" && shell.currentWidget === panel && place) hold(place, result);
    };
    commands.commandExecuted.connect(ran);
    panel.disposed.connect(() => commands.commandExecuted.disconnect(ran));
    panel.revealed.then(notePlace);
    notebook.outerNode.addEventListener("scrollend", notePlace);
  }

  // ipywidgets gives a slider's handle no name, and announces the index of a step for its value.
  // The style sheet starts an empty animation on each new handle, which spares us watching the page.
  function nameSlider({ animationName, target: handle }) {
    if (animationName !== "rl-slider-appears" || handle.ariaLabel) return;
    const slider = handle.closest(".widget-slider");
    const label = slider.querySelector(".widget-label");
    const readout = slider.querySelector(".widget-readout");
    const announce = () => (handle.ariaValueText = readout.textContent);
    handle.ariaLabel = label.title;
    announce();
    new MutationObserver(announce).observe(handle, { attributeFilter: ["aria-valuenow"] });
    new MutationObserver(announce).observe(readout, { childList: true });
    slider.parentElement.querySelector("input").ariaLabel = `Type a value for ${label.title}`;
  }

  // Each move writes a number into the slider's box, whereupon every cell's editor would read the selection.
  function keepSelectionInLab(event) {
    if (event.target.closest?.(".rl-lab")) event.stopPropagation();
  }

  // Left alone, the browser decodes a new picture only after it has laid out the page. This does both at once.
  function decodeEarly({ target }) {
    if (target.matches?.(".rl-lab img")) target.decode().catch(() => {}); // a newer picture calls it off
  }

  const plugin = {
    id: "rlcourse:labs",
    autoStart: true,
    activate(app) {
      document.addEventListener("animationstart", nameSlider);
      document.addEventListener("load", decodeEarly, true);
      window.addEventListener("selectionchange", keepSelectionInLab, true);
      app.docRegistry.addWidgetExtension("Notebook", {
        createNew(panel) {
          watchKernel(panel);
          watchRunAll(app, panel);
        },
      });
    },
  };

  // The form in which JupyterLab takes a prebuilt extension: a container of module federation.
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB.rlcourse = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();

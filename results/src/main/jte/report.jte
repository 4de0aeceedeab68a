@import dev.shakedown.results.report.Headline
@import dev.shakedown.results.report.HtmlModel
@import dev.shakedown.results.report.Table
@param HtmlModel page
!{var summary = page.summary();}
<!DOCTYPE html>
<html lang="en">
@template.head(summary.verdict().name() + ": Shakedown on " + summary.host())
<body>
<header class="${summary.verdict().toString()}">
  <p class="kicker">Shakedown on ${summary.host()}</p>
  <h1>${summary.verdict().name()}</h1>
  <p class="headline">${Headline.of(summary)}</p>
  @template.findings(summary.openingLines())
  <dl class="facts">
    @for(var fact : page.facts().entrySet())
      <div><dt>${fact.getKey()}</dt><dd>${fact.getValue()}</dd></div>
    @endfor
    @for(var label : summary.labels().entrySet())
      <div><dt>${label.getKey()}</dt><dd>${label.getValue()}</dd></div>
    @endfor
  </dl>
</header>
<nav>
    @if(!summary.gpus().isEmpty())
      <a href="#telemetry">GPU health <span class="tag ${page.gpuHealth().toString()}">${page.gpuHealth().toString()}</span></a>
    @endif
  @for(HtmlModel.Part part : page.parts())
    <a href="#${part.section().scenario().name()}">${part.section().scenario().name()}
      <span class="tag ${part.section().verdict().toString()}">${part.section().verdict().toString()}</span></a>
  @endfor
</nav>
<main>
  @for(HtmlModel.Part part : page.parts())
    @template.scenario(part)
  @endfor
  !{var nodes = page.nodeTable();}
  @if(nodes != null)
    <section id="nodes">
      <h2>Nodes</h2>
      <p>${summary.survey().sentence()}</p>
      @template.table(nodes)
    </section>
  @endif
  !{var gpus = page.gpuTable();}
  @if(gpus != null)
    <section id="telemetry">
      <h2>GPU telemetry</h2>
      <p>What NVML saw during the trials. The ranges are of the samples under load.</p>
      @template.table(gpus)
      @template.gallery(page.telemetry())
    </section>
  @endif
  <section id="host">
    <h2>This run</h2>
    <p>${Table.KEY}</p>
    <dl class="inventory">
      <div><dt>command</dt><dd>${page.command()}</dd></div>
      <div><dt>shakedown.version</dt><dd>${summary.version()}</dd></div>
      @for(var item : summary.header().host().entrySet())
        <div><dt>${item.getKey()}</dt><dd>${item.getValue()}</dd></div>
      @endfor
    </dl>
  </section>
</main>
</body>
</html>

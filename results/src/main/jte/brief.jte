@import dev.shakedown.results.brief.ReportDocument
@param ReportDocument.Drawn drawn
!{var brief = drawn.brief();}
<!DOCTYPE html>
<html lang="en">
@template.head(brief.verdict().name() + ": Shakedown " + brief.command())
<body>
<header class="${brief.verdict().toString()}">
  <p class="kicker">Shakedown ${brief.command()}</p>
  <h1>${brief.verdict().name()}</h1>
  <p class="headline">${brief.headline()}</p>
  @template.findings(brief.openingLines())
</header>
<main class="brief">
  @for(var part : drawn.galleries().entrySet())
    <section>
      <h2>${part.getKey().title()}</h2>
      !{var table = part.getKey().table();}
      @if(table != null)
        @template.table(table)
      @endif
      @for(String note : part.getKey().notes())
        <p class="note">${note}</p>
      @endfor
      @template.gallery(part.getValue())
    </section>
  @endfor
</main>
</body>
</html>

@import dev.shakedown.results.document.HtmlWriter
@param HtmlWriter page
!{var document = page.document();}
!{var sections = page.sections();}
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${document.verdict().name()}: ${document.title()}</title>
@template.style()
</head>
<body>
<header class="${document.verdict().toString()}">
  <p class="title">${document.title()}</p>
  <h1>${document.verdict().name()}</h1>
  @for(var banner : document.banners())
    <p class="banner"><b>${banner.title()}.</b> ${banner.text()}</p>
  @endfor
  <p class="headline">${document.headline()}</p>
  @if(!document.findings().isEmpty())
    <ul class="findings">
      @for(var line : document.findings())
        <li>
          <span class="tag ${line.tag().style()}">${line.tag().toString()}</span>
          <span>
            @if(!line.heading().isEmpty())<b>${line.heading()}:</b>@endif ${line.text()}
            @for(String folder : line.evidence())
              <a href="${folder}/trial.txt">${folder}</a>
            @endfor
          </span>
        </li>
      @endfor
    </ul>
  @endif
  <dl class="facts">
    @for(var fact : document.facts())
      <div><dt>${fact.name()}</dt><dd>${fact.value()}</dd></div>
    @endfor
  </dl>
</header>
<nav>
  @for(var section : sections)
    @if(section.verdict() != null)
      <a href="#${section.anchor()}">${section.title()} @template.tag(section.verdict())</a>
    @endif
  @endfor
</nav>
<main>
  @for(var section : sections)
    <section id="${section.anchor()}">
      <h2>${section.title()} @template.tag(section.verdict())</h2>
      @if(!section.description().isEmpty() || !section.parameters().isEmpty())
        <p>${section.description()} <span class="parameters">${section.parameters()}</span></p>
      @endif
      @for(var block : section.blocks())
        @template.block(page, block)
      @endfor
    </section>
  @endfor
</main>
</body>
</html>
